#include <gtest/gtest.h>

#include <random>

#include "engine/rows/merge_runs.h"
#include "engine/rows/row_codec.h"
#include "proto/plan.pb.h"

namespace logmill {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

RowCodec OneColumn(pb::RowLayout::Type type, bool descending) {
  pb::RowLayout layout;
  layout.add_columns()->set_type(type);
  layout.add_order()->set_descending(descending);
  return RowCodec(layout);
}

void ExpectKeptAndOrdered(pb::RowLayout::Type type, const std::vector<std::string>& ascending) {
  for (const bool descending : {false, true}) {
    const RowCodec codec = OneColumn(type, descending);
    Arena arena;
    Text previous;
    for (const std::string& value : ascending) {
      const Cell cell{value, std::nullopt};
      const Text row = codec.Encode(&cell, arena);
      Text decoded;
      codec.Decode(row, &decoded, arena);
      EXPECT_EQ(decoded, value);
      EXPECT_TRUE(previous.empty() || (descending ? row < previous : previous < row)) << value;
      previous = row;
    }
  }
}

TEST(RowCodec, OrdersTextByItsBytes) {
  ExpectKeptAndOrdered(pb::RowLayout::TEXT, {"\0"s, "\0\0"s, "\x01", "\x02", "-", "a", "a\0"s,
                                             "a\x01", "ab", "\xFE", "\xFF"});
}

TEST(RowCodec, OrdersNumbersByValueAndKeepsTheirSpelling) {
  ExpectKeptAndOrdered(pb::RowLayout::NUMBER,
                       {"-", "-300", "-1.5", "-1", "0", "000", "0.001", "1", "1.0", "1.25", "95",
                        "96", "127", "128", "+310", "4294967296", "99999999999999999999", "abc"});
}

// Masters keep results in this encoding, so it must stay as docs/storage.md describes it.
TEST(RowCodec, KeepsItsStoredForm) {
  Arena arena;
  const auto encoded = [&](pb::RowLayout::Type type, bool descending, Text text) {
    const Cell cell{text, std::nullopt};
    return std::string(OneColumn(type, descending).Encode(&cell, arena));
  };
  EXPECT_EQ(encoded(pb::RowLayout::TEXT, false, "a\x01"), "a\x01\x02\0"s);
  EXPECT_EQ(encoded(pb::RowLayout::NUMBER, false, "3"), "\x16");
  EXPECT_EQ(encoded(pb::RowLayout::NUMBER, true, "3"), "\xE9");
  EXPECT_EQ(encoded(pb::RowLayout::NUMBER, false, "256.5"), "\xD2\x02\x01\x1D\xCD\x65\0\0"s);
}

TEST(MergeRuns, GivesEveryRowInOrderWhateverTheRunsHold) {
  std::mt19937 random(1);
  std::vector<std::vector<std::string>> parts(7);
  std::vector<std::string> expected;
  for (int i = 0; i < 200'000; ++i) {
    expected.push_back(std::to_string(1'000'000 + i));
    // One run has a long stretch to itself, and one stays empty.
    parts[i < 50'000 ? 0 : random() % 6].push_back(expected.back());
  }
  std::vector<StoredRun> runs;
  for (const std::vector<std::string>& part : parts)
    runs.emplace_back().Append(std::vector<Text>(part.begin(), part.end()));

  ThreadPool pool(4);
  std::vector<std::string> merged;
  const auto take = [&](std::span<const Text> rows, Text) {
    merged.insert(merged.end(), rows.begin(), rows.end());
    return true;
  };
  MergeRuns(ReadAll(runs), {nullptr, take}, pool);
  EXPECT_TRUE(merged == expected);
}

}  // namespace
}  // namespace logmill
