#include "common/duration.h"

#include <array>
#include <ctime>

#include "common/text.h"

namespace logmill {
namespace {

constexpr std::array<std::pair<char, int64_t>, 5> kUnits = {
    {{'w', 604'800}, {'d', 86'400}, {'h', 3600}, {'m', 60}, {'s', 1}}};

}  // namespace

std::optional<int64_t> ParseAge(Text text) {
  const std::optional<uint32_t> count = ParseNumber<uint32_t>(text.substr(0, text.size() - 1));
  for (const auto& [letter, seconds] : kUnits) {
    if (count && text.back() == letter) return *count * seconds;
  }
  return std::nullopt;
}

std::string AgeText(int64_t seconds) {
  for (const auto& [letter, unit] : kUnits) {
    if (seconds >= unit) return std::to_string(seconds / unit) + letter;
  }
  return "0s";
}

int64_t UnixSeconds() { return std::time(nullptr); }

}  // namespace logmill
