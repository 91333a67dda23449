#pragma once

#include <simdjson.h>

#include <array>
#include <memory>
#include <string>

#include "common/text.h"

namespace logmill {

// The keys that lead to a value, innermost first.
struct KeyTrail {
  KeyTrail(Text name, const KeyTrail* outer)
      : key(name), above(outer), size(name.size() + (outer != nullptr ? outer->size + 1 : 0)) {}

  // Whether `path` is these keys with dots between them.
  [[nodiscard]] bool Spells(Text path) const;
  [[nodiscard]] std::string Path() const;

  Text key;
  const KeyTrail* above;
  size_t size;  // Of that path.
};

// Where the tokens of some JSON lines are. simdjson finds them for a whole batch at once, which its
// own readers cannot do if any one line may be broken. One thread uses it.
class JsonIndex {
 public:
  JsonIndex();

  // The text is padded. If it is not UTF-8, or a string in it is broken, nothing is indexed.
  void Index(Text text);
  // Takes the bytes that JSON forbids, and nginx passes on, for text like any other.
  void IndexLeniently(Text text);

  // Calls `visit(trail, value)` for each member that is not an object itself, and returns whether
  // the line is one whole object. Lines must be walked in their order in the text.
  template <typename Visit>
  bool Walk(Text line, Visit visit) {
    const auto begin = static_cast<size_t>(line.data() - text_);
    if (next_ == nullptr) return false;
    while (*next_ < begin) ++next_;
    end_ = begin + line.size();
    // If the line began inside a string, there would be no token at its start.
    if (*next_ != static_cast<size_t>(Trim(line).data() - text_)) return false;
    const uint32_t* after = WalkObject(next_, nullptr, 0, visit);
    if (after == nullptr || *after < end_) return false;
    next_ = after;
    return true;
  }

 private:
  static constexpr size_t kMaxDepth = 64;
  static constexpr auto kStartsTextOrNumber = [] {
    std::array<bool, 256> starts{};
    for (const char c : Text("\"-0123456789")) starts[static_cast<uint8_t>(c)] = true;
    return starts;
  }();

  [[nodiscard]] char At(const uint32_t* token) const {
    return *token < end_ ? text_[*token] : '\0';
  }

  // These return the token after the value, or null if it is broken.
  [[nodiscard]] const uint32_t* SkipValue(const uint32_t* token, size_t depth) const;
  [[nodiscard]] const uint32_t* SkipArray(const uint32_t* token, size_t depth) const;

  template <typename Visit>
  const uint32_t* WalkObject(const uint32_t* token, const KeyTrail* above, size_t depth,
                             Visit& visit) const {
    if (At(token) != '{' || depth == kMaxDepth) return nullptr;
    if (At(token + 1) == '}') return token + 2;
    const char* const text = text_;
    do {
      const uint32_t* value = token + 3;
      if (*value >= end_ || text[token[1]] != '"' || text[token[2]] != ':') return nullptr;
      const char* key_end = text + token[2] - 1;
      while (*key_end != '"') [[unlikely]]
        --key_end;
      const KeyTrail trail(Between(text + token[1] + 1, key_end), above);

      const char first = text[*value];
      if (kStartsTextOrNumber[static_cast<uint8_t>(first)]) [[likely]] {
        token = value + 1;
      } else if (first == ',' || first == '}') {
        token = value;  // nginx leaves out a number that is not set.
      } else {
        token = first == '{' ? WalkObject(value, &trail, depth + 1, visit)
                             : SkipValue(value, depth + 1);
        if (token == nullptr) return nullptr;
      }
      if (*token >= end_) return nullptr;
      if (first != '{') visit(trail, Between(text + *value, text + *token));
    } while (text[*token] == ',');
    return text[*token] == '}' ? token + 1 : nullptr;
  }

  std::unique_ptr<simdjson::internal::dom_parser_implementation> tokenizer_;
  ByteBuffer harmless_;
  const char* text_ = nullptr;
  const uint32_t* next_ = nullptr;  // Each token is its offset in the text.
  size_t end_ = 0;                  // Of the line in hand.
};

}  // namespace logmill
