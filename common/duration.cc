#include "common/duration.h"

#include <array>
#include <charconv>
#include <ctime>

namespace logmill {
namespace {

constexpr std::array<std::pair<char, int64_t>, 5> kUnits = {
    {{'w', 604'800}, {'d', 86'400}, {'h', 3600}, {'m', 60}, {'s', 1}}};

}  // namespace

std::optional<int64_t> ParseAge(Text text) {
  uint32_t count = 0;
  const auto [unit, error] = std::from_chars(text.data(), EndOf(text), count);
  if (error != std::errc() || unit + 1 != EndOf(text)) return std::nullopt;
  for (const auto& [letter, seconds] : kUnits) {
    if (*unit == letter) return count * seconds;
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
