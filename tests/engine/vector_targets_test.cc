// Each vector target that this machine can run, and the scalar one, against plain loops.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <random>
#include <sstream>

#include "common/text.h"
#include "engine/format/csv.h"
#include "engine/format/json_string.h"
#include "engine/format/parser.h"
#include "engine/format/producers/producer.h"
#include "engine/format/vector_scan.h"
#include "engine/rows/row_sorter.h"
#include "tests/vector_check.h"

namespace logmill {
namespace {

class VectorTarget : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  size_t Below(size_t limit) { return random_() % limit; }

  // Mostly filler, so that the bytes that matter fall anywhere in a vector.
  std::string RandomText(Text alphabet) {
    std::string text(Below(300), 'x');
    for (size_t i = Below(40); i > 0 && !text.empty(); --i)
      text[Below(text.size())] = alphabet[Below(alphabet.size())];
    return text;
  }

  // With more of the same after it, which a loop that overran would find.
  Text Padded(const std::string& text) {
    return arena_.Keep(text + text + text).substr(0, text.size());
  }

  std::string Damaged(std::string line) {
    static const Names kBits = {"\"",  "\\", " ", "\\\"", ", ",        " : ",
                                "[",   "]",  "-", "7",    "\" 500 1 ", std::string(70, 'y'),
                                "\xFF"};
    for (size_t edits = Below(3); edits > 0; --edits)
      line.replace(Below(line.size()), Below(3), kBits[Below(kBits.size())]);
    return Below(4) == 0 ? line.substr(0, Below(line.size())) : line;
  }

  void ExpectReadAsDefined(const std::string& pattern, const std::string& line) {
    std::vector<Text> lines(20'000);
    for (Text& damaged : lines) damaged = Padded(Damaged(line));
    const VectorCheck check = CheckVectorSteps(LineTemplate(pattern), lines);
    EXPECT_EQ(check.misread, std::nullopt);
    EXPECT_GT(check.taken, 5000);
    EXPECT_LT(check.taken, 18'000);
  }

 private:
  std::mt19937 random_{1};
  Arena arena_;
};

TEST_P(VectorTarget, FindsLineEnds) {
  for (int round = 0; round < 1000; ++round) {
    const std::string text = RandomText("\n\n\r\x8A");
    std::vector<uint32_t> expected;
    for (uint32_t i = 0; i < text.size(); ++i) {
      if (text[i] == '\n') expected.push_back(i);
    }
    std::vector<uint32_t> found;
    found.resize(FindLineEnds(Padded(text), found));
    ASSERT_EQ(found, expected) << text;
  }
}

TEST_P(VectorTarget, AgreesOnAnOddUserThatEndsAtItsBracket) {
  const VectorCheck check = CheckVectorSteps(LineTemplate("$remote_addr [$remote_user] $status"),
                                             {Padded("192.0.2.1 [a b:c] 200")});
  EXPECT_EQ(check.taken, 1);
  EXPECT_EQ(check.misread, std::nullopt);
}

TEST_P(VectorTarget, UndoesJsonEscapes) {
  for (int round = 0; round < 3000; ++round) {
    const std::string text = RandomText("\"\"\"\"\\\t");
    const std::string escaped =
        ReplaceAll(ReplaceAll(ReplaceAll(text, "\\", "\\\\"), "\"", "\\\""), "\t", "\\t");
    Arena arena;
    ASSERT_EQ(UnescapeJson(Padded(escaped), arena), text);
  }
}

TEST_P(VectorTarget, ReadsColumns) {
  for (int round = 0; round < 3000; ++round) {
    const Text delimiter = round % 2 == 0 ? "|" : "|x";
    const Text line = Padded(RandomText("|||\xFC"));
    const Names expected = Split(line, delimiter);
    const char* cursor = line.data();
    for (size_t next = 0; next < expected.size() + 2;) {
      const size_t skip = Below(12);
      Text value;
      ReadColumn({delimiter, false}, skip, {&line, 1}, &cursor, &value);
      next += skip + 1;
      ASSERT_EQ(IsAbsent(value), next > expected.size()) << line;
      ASSERT_EQ(value, next > expected.size() ? "" : expected[next - 1]) << line;
    }
  }
}

TEST_P(VectorTarget, ReadsCsvAsTheScalarCodeDoes) {
  size_t records_read = 0;
  for (int round = 0; round < 3000; ++round) {
    const std::string text =
        ReplaceAll(RandomText(round % 2 == 0 ? ",\n\"" : ",\nq"), "q", R"(,"a,\n""b")");
    std::vector<uint32_t> ends;
    const Text padded = Padded(text);
    ends.resize(FindCsvRecordEnds(padded, ',', ends));
    size_t begin = 0;
    for (const uint32_t end : ends) {
      ASSERT_EQ(begin + CsvRecordEnd(padded.substr(begin), ","), end) << text;
      const Text record = padded.substr(begin, end - begin);
      Arena arena;
      std::vector<Text> fields;
      ASSERT_TRUE(SplitCsvRecord(record, ",", arena, fields));
      const char* cursor = record.data();
      Text last;
      ReadColumn({",", true}, fields.size() - 1, {&record, 1}, &cursor, &last);
      ASSERT_EQ(Unquoted(last, arena), fields.back()) << text;
      begin = end + 1;
      ++records_read;
    }
  }
  EXPECT_GT(records_read, 1000U);
}

TEST_P(VectorTarget, SplitsWords) {
  for (int round = 0; round < 3000; ++round) {
    const Text delimiter = std::array<Text, 3>{"", "|", "|x"}[round % 3];
    const std::string line = RandomText("| \t\v\f\r\b\x0E\xA0");
    std::istringstream stream(line);
    Names expected = delimiter.empty() ? Names(std::istream_iterator<std::string>(stream), {})
                                       : Split(line, delimiter);
    std::erase(expected, "");
    std::vector<Text> words(line.size() + 16);
    std::vector<uint32_t> line_of_word(words.size());
    words.resize(
        SplitWords(std::array{Padded(line)}, {0}, delimiter, words.data(), line_of_word.data()));
    ASSERT_EQ(Names(words.begin(), words.end()), expected) << line;
  }
}

TEST_P(VectorTarget, ReadsLinesAsTheTemplateDefines) {
  ExpectReadAsDefined(
      FindProducer("ingress-nginx")->layouts[0].pattern,
      R"(192.0.2.1 - - [05/Mar/2024:10:00:02 +0000] "GET /a HTTP/1.1" 200 87 "-" "demo/1" 143 0.031 [web] [] 192.0.2.21:80 87 0.010 200 7f3a)");
}

TEST_P(VectorTarget, TellsWhichClientsAreOnlyDigitsAndDots) {
  for (int round = 0; round < 2000; ++round) {
    std::string text = ReplaceAll(RandomText(".:a"), "x", "7");
    text.resize(std::min(text.size(), Below(18)));
    const Text value = Padded(text);
    EXPECT_EQ(AllLikeIpv4(&value, {0}),
              !text.empty() && text.size() <= 16 && text.find_first_of(":a") == Text::npos)
        << text;
  }
}

TEST_P(VectorTarget, ReadsFixedTextOfAnyLength) {
  ExpectReadAsDefined(
      R"(web: $remote_addr status=$status length=$bytes_sent "$http_referer" response_time=$a ms (done))",
      R"(web: 192.0.2.1 status=200 length=+87 "-" response_time=3 ms (done))");
  ExpectReadAsDefined(R"x($host$request_uri ("$status"))))) $a"]]]]]]] $upstream_addr)x",
                      R"x(example.com/a ("200"))))) b"]]]]]]] 192.0.2.21:80)x");
}

TEST_P(VectorTarget, SortsRows) {
  std::vector<Text> rows;
  rows.reserve(70'000);
  for (int i = 0; i < 70'000; ++i)
    rows.push_back(Padded(RandomText("a\xFF").substr(0, Below(40)) + std::to_string(i) + '\0'));
  std::vector<Text> expected = rows;
  std::ranges::sort(expected);
  RowSorter().Sort(rows);
  EXPECT_TRUE(rows == expected);
}

INSTANTIATE_TEST_SUITE_P(All, VectorTarget, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST(VectorTargets, IncludeOneWithoutVectors) {
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  EXPECT_TRUE(targets.back() == HWY_SCALAR || targets.back() == HWY_EMU128);
}

}  // namespace
}  // namespace logmill
