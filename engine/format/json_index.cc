#include "engine/format/json_index.h"

#include <algorithm>

#include "engine/format/batch.h"

namespace logmill {

bool KeyTrail::Spells(Text path) const {
  if (path.size() != size || !path.ends_with(key)) return false;
  return above == nullptr ||
         (path[above->size] == '.' && above->Spells(path.substr(0, above->size)));
}

std::string KeyTrail::Path() const {
  return (above != nullptr ? above->Path() + "." : "").append(key);
}

JsonIndex::JsonIndex() {
  if (simdjson::get_active_implementation()->create_dom_parser_implementation(
          kBatchBytes, kMaxDepth, tokenizer_) != simdjson::SUCCESS)
    throw std::bad_alloc();
}

void JsonIndex::Index(Text text) {
  constexpr size_t kLookahead = 4;
  text_ = text.data();
  next_ = nullptr;
  const size_t room = text.size() + kLookahead;
  if (room > tokenizer_->capacity() && tokenizer_->set_capacity(2 * room) != simdjson::SUCCESS)
    throw std::bad_alloc();
  if (tokenizer_->stage1(reinterpret_cast<const uint8_t*>(text.data()), text.size(),
                         simdjson::stage1_mode::regular) != simdjson::SUCCESS)
    return;
  uint32_t* tokens = tokenizer_->structural_indexes.get();
  std::fill_n(tokens + tokenizer_->n_structural_indexes, kLookahead, text.size());
  next_ = tokens;
}

// A copy with spaces for those bytes has its tokens in the same places.
void JsonIndex::IndexLeniently(Text text) {
  char* copy = harmless_.Reserve(text.size());
  std::ranges::transform(text, copy,
                         [](char c) { return static_cast<signed char>(c) < ' ' ? ' ' : c; });
  Index({copy, text.size()});
  text_ = text.data();
}

const uint32_t* JsonIndex::SkipValue(const uint32_t* token, size_t depth) const {
  const char first = At(token);
  if (kStartsTextOrNumber[static_cast<uint8_t>(first)]) return token + 1;
  if (first == '[') return SkipArray(token, depth);
  if (first == '{') {
    const auto ignore = [](const KeyTrail& /*trail*/, Text /*value*/) {};
    return WalkObject(token, nullptr, depth, ignore);
  }
  if (At(token + 1) == '\0') return nullptr;
  const Text word = Trim(Between(text_ + token[0], text_ + token[1]));
  return word == "true" || word == "false" || word == "null" ? token + 1 : nullptr;
}

const uint32_t* JsonIndex::SkipArray(const uint32_t* token, size_t depth) const {
  if (depth == kMaxDepth) return nullptr;
  if (At(token + 1) == ']') return token + 2;
  do {
    token = SkipValue(token + 1, depth + 1);
    if (token == nullptr) return nullptr;
  } while (At(token) == ',');
  return At(token) == ']' ? token + 1 : nullptr;
}

}  // namespace logmill
