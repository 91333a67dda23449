#include "common/decimal.h"

#include <gtest/gtest.h>

#include <array>

namespace logmill {
namespace {

std::string Reread(Text text) {
  const std::optional<Decimal> number = ParseDecimal(text);
  std::array<char, kMaxDecimalText> written;
  return number ? std::string(written.data(), WriteDecimal(*number, written.data())) : "no number";
}

TEST(Decimal, ReadsWhatLogsHold) {
  EXPECT_EQ(Reread("007"), "7");
  EXPECT_EQ(Reread("+310"), "310");
  EXPECT_EQ(Reread("-0.250"), "-0.25");
  EXPECT_EQ(Reread(".5"), "0.5");
  EXPECT_EQ(Reread("1.2e-05"), "0.000012");
  EXPECT_EQ(Reread("3E3"), "3000");
  EXPECT_EQ(Reread("18446744073709551616"), "18446744073709551616");
}

TEST(Decimal, RoundsToNineDecimals) {
  EXPECT_EQ(Reread("0.30000000000000004"), "0.3");
  EXPECT_EQ(Reread("0.9999999995"), "1");
}

TEST(Decimal, RefusesAllElse) {
  for (const Text text : {"", "-", ".", "1,234", "1 ", "0x10", "1e", "1e20", "nan", "1.2.3"}) {
    EXPECT_EQ(Reread(text), "no number") << text;
  }
}

TEST(Decimal, RoundsHalvesAwayFromZero) {
  EXPECT_TRUE(DivideRounded(5, 2) == 3);
  EXPECT_TRUE(DivideRounded(-5, 2) == -3);
  EXPECT_TRUE(DivideRounded(4, 3) == 1);
}

TEST(Size, TakesUnits) {
  EXPECT_EQ(ParseSize("4096"), 4096);
  EXPECT_EQ(ParseSize("256M"), 256 << 20);
  EXPECT_EQ(ParseSize("1.5k"), 1536);
  EXPECT_EQ(ParseSize("lots"), std::nullopt);
}

}  // namespace
}  // namespace logmill
