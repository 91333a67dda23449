#pragma once

#include <optional>
#include <string>

#include "common/bytes.h"

namespace logmill {

// A number in billionths. Sums of these are exact, and the same in any order.
using Decimal = Int128;

inline constexpr int64_t kDecimalOne = 1'000'000'000;
inline constexpr size_t kMaxDecimalText = 48;

// Reads `-12`, `+0.25` or `1.5e-3`, rounding to nine decimals. Numbers from 1e20 up are refused.
std::optional<Decimal> ParseDecimal(Text text);

// The same for padded text, and without a branch on the length of a number of up to eight digits.
[[gnu::always_inline]] inline std::optional<Decimal> ParsePaddedDecimal(Text text) {
  if (text.size() - 1 >= 8) return ParseDecimal(text);
  uint64_t digits = (Load<uint64_t>(text.data()) ^ '0' * kOnes) << 8 * (8 - text.size());
  if (((digits | (digits + 6 * kOnes)) & 0xF0 * kOnes) != 0) return ParseDecimal(text);
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
  return Decimal{((digits * 10000 + (digits >> 32)) & 0xFFFFFFFF) * kDecimalOne};
}

// Writes no more decimals than the value has, and at least `min_decimals`. Returns the end.
char* WriteDecimal(Decimal value, char* to, int min_decimals = 0);

// Rounds halves away from zero.
Int128 DivideRounded(Int128 dividend, Int128 divisor);

// Reads `4096`, `256M` or `4G`, in powers of 1024.
std::optional<uint64_t> ParseSize(Text text);

std::string SizeText(uint64_t bytes);  // "2.1 MB"

}  // namespace logmill
