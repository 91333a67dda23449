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

const uint32_t* JsonIndex::SkipArray(const uint32_t* token) const {
  for (size_t depth = 0; *token < end_; ++token) {
    const char c = text_[*token];
    if (c == '[' || c == '{') ++depth;
    if ((c == ']' || c == '}') && --depth == 0) return token + 1;
  }
  return nullptr;
}

}  // namespace logmill
