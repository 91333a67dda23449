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

// Writes no more decimals than the value has, and at least `min_decimals`. Returns the end.
char* WriteDecimal(Decimal value, char* to, int min_decimals = 0);

// Rounds halves away from zero.
Int128 DivideRounded(Int128 dividend, Int128 divisor);

// Reads `4096`, `256M` or `4G`, in powers of 1024.
std::optional<uint64_t> ParseSize(Text text);

std::string SizeText(uint64_t bytes);  // "2.1 MB"

}  // namespace logmill
