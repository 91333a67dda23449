#include "engine/format/regex.h"

#include <re2/re2.h>
#include <simdjson.h>

#include "common/error.h"
#include "common/text.h"

namespace logmill {
namespace {

std::unique_ptr<RE2> Compile(Text pattern, RE2::Options::Encoding encoding) {
  RE2::Options options(RE2::Quiet);
  options.set_encoding(encoding);
  return std::make_unique<RE2>(re2::StringPiece(pattern), options);
}

bool IsRunOfOneAsciiClass(Text pattern) {
  static const RE2 kShape(R"(\^(\\[dw]|\[([0-9A-Za-z_.-]|\\[dw.-])+\])\+\$)");
  return RE2::FullMatch(re2::StringPiece(pattern), kShape);
}

}  // namespace

Regex::Regex(Text pattern)
    : characters_(Compile(pattern, RE2::Options::EncodingUTF8)),
      bytes_(Compile(pattern, RE2::Options::EncodingLatin1)) {
  if (!characters_->ok()) {
    Fail(Failure::kUsage, "not a regular expression: {}", Printable(characters_->error()));
  }
  if (IsRunOfOneAsciiClass(pattern)) {
    std::array<bool, 256> allowed{};
    for (size_t byte = 0; byte < 128; ++byte) {
      allowed[byte] = Matches(std::string(1, static_cast<char>(byte)));
    }
    allowed_ = allowed;
  }
}

Regex::Regex(Regex&&) noexcept = default;
Regex::~Regex() = default;

std::vector<std::string> Regex::GroupNames() const {
  std::vector<std::string> names(static_cast<size_t>(characters_->NumberOfCapturingGroups()));
  for (const auto& [group, name] : characters_->CapturingGroupNames()) {
    names[static_cast<size_t>(group) - 1] = name;
  }
  return names;
}

bool Regex::Matches(Text text) const {
  if (!allowed_) return Find(text, {});
  bool all = !text.empty();
  for (const char c : text) all &= (*allowed_)[static_cast<uint8_t>(c)];
  return all;
}

bool Regex::Find(Text text, std::span<Text> groups) const {
  thread_local std::vector<re2::StringPiece> found;
  found.resize(groups.size());
  const bool as_bytes = bytes_->ok() && !simdjson::validate_utf8(text);
  if (!(as_bytes ? bytes_ : characters_)
           ->Match(re2::StringPiece(text), 0, text.size(), RE2::UNANCHORED, found.data(),
                   static_cast<int>(found.size()))) {
    return false;
  }
  std::ranges::transform(found, groups.begin(),
                         [](re2::StringPiece group) { return Text(group.data(), group.size()); });
  return true;
}

}  // namespace logmill
