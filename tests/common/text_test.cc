#include "common/text.h"

#include <gtest/gtest.h>

namespace logmill {
namespace {

TEST(Text, GroupsOnlyTheDigitsOfNumbers) {
  EXPECT_EQ(WithCommas(999), "999");
  EXPECT_EQ(WithCommas(1'000'000), "1,000,000");
  EXPECT_EQ(WithCommas("-123456.7891"), "-123,456.7891");
  EXPECT_EQ(WithCommas("-"), "-");
  EXPECT_EQ(WithCommas("1234abcd"), "1234abcd");
}

TEST(Text, ParsesOnlyWholeNumbersThatFit) {
  EXPECT_EQ(ParseNumber<uint16_t>("65535"), 65535);
  for (const Text wrong : {"", "65536", "-1", "7 ", "7x"})
    EXPECT_EQ(ParseNumber<uint16_t>(wrong), std::nullopt) << wrong;
}

}  // namespace
}  // namespace logmill
