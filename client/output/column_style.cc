#include "client/output/column_style.h"

#include <fmt/core.h>
#include <unicode/uchar.h>

#include <array>

#include "common/text.h"
#include "engine/expr/query.h"

namespace logmill {
namespace {

using Kind = ColumnStyle::Kind;

// Takes `%C3` or `\xC3` off the front of `text`, and returns its byte.
std::optional<char> TakeEscapedByte(Text& text) {
  Text rest = text;
  if (!TakePrefix(rest, "%") && !TakePrefix(rest, "\\x")) return std::nullopt;
  if (rest.size() < 2 || HexValue(rest[0]) < 0 || HexValue(rest[1]) < 0) return std::nullopt;
  text = rest.substr(2);
  return static_cast<char>(HexValue(rest[0]) * 16 + HexValue(rest[1]));
}

// Takes the escapes of one character off the front of `text`. Those that are not UTF-8 stay, and so
// do those of a character that cannot be seen, since it could hide or reorder the rest.
std::optional<std::string> TakeEscapedCharacter(Text& text) {
  std::string bytes;
  for (Text rest = text; bytes.size() < 4;) {
    const std::optional<char> byte = TakeEscapedByte(rest);
    if (!byte) break;
    bytes += *byte;
    Text character = bytes;
    const int32_t code_point = TakeCodePoint(character);
    if (code_point < 0) continue;
    if (code_point != ' ' && u_isgraph(code_point) == 0) break;
    text = rest;
    return bytes;
  }
  return std::nullopt;
}

std::string Decoded(Text text) {
  std::string decoded;
  while (true) {
    decoded += TakeWhile(text, [](char c) { return c != '%' && c != '\\'; });
    if (text.empty()) return decoded;
    if (const std::optional<std::string> character = TakeEscapedCharacter(text)) {
      decoded += *character;
    } else {
      decoded += text.front();
      text.remove_prefix(1);
    }
  }
}

std::string NumberText(Decimal number, int decimals) {
  std::array<char, kMaxDecimalText> text;
  return WithCommas(std::string(text.data(), WriteDecimal(number, text.data(), decimals)));
}

// Less than a thousandth keeps all its digits.
std::string WithThreeDecimals(Decimal number) {
  constexpr Decimal kThousandth = kDecimalOne / 1000;
  const Decimal rounded = DivideRounded(number, kThousandth) * kThousandth;
  return NumberText(number > -kThousandth && number < kThousandth ? number : rounded, 3);
}

std::vector<Syntax> SyntaxOf(Text option, const auto& lists) {
  std::vector<Syntax> all;
  for (const std::string& list : lists) {
    for (NamedSyntax& column : ParseColumns(option, list)) all.push_back(std::move(column.syntax));
  }
  return all;
}

Kind KindOfKey(const Syntax& key) {
  if (key.kind == Syntax::Kind::kCall && key.text == "weekday") return Kind::kWeekday;
  return key.kind == Syntax::Kind::kField && key.text == "hits" ? Kind::kNumber : Kind::kText;
}

Kind KindOfAggregate(const Aggregate& aggregate, const Syntax& call) {
  if (aggregate.of_time) return Kind::kText;
  if (call.operands.empty() || aggregate.kind == Aggregate::Kind::kDistinct) return Kind::kNumber;
  const std::string& field = call.operands[0].text;
  if (field == "bytes") return Kind::kBytes;
  return field == "duration" || aggregate.kind == Aggregate::Kind::kMean ? Kind::kFraction
                                                                         : Kind::kNumber;
}

}  // namespace

std::string ColumnStyle::Show(Text cell) const {
  static constexpr auto kWeekdays =
      std::to_array<Text>({"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"});
  const std::optional<Decimal> number = kind == Kind::kText ? std::nullopt : ParseDecimal(cell);
  if (!number) return Decoded(cell);
  const Int128 whole = DivideRounded(*number, kDecimalOne);
  if (kind == Kind::kWeekday && whole >= 1 && whole <= 7)
    return std::string(kWeekdays[static_cast<size_t>(whole - 1)]);
  if (kind == Kind::kBytes && whole >= 0 && whole <= UINT64_MAX)
    return SizeText(static_cast<uint64_t>(whole));
  return kind == Kind::kFraction ? WithThreeDecimals(*number) : NumberText(*number, 0);
}

std::vector<ColumnStyle> ColumnStyles(const pb::Job& job) {
  const Query query(job);
  std::vector<ColumnStyle> styles;
  for (const pb::RowLayout::Column& column : query.layout.columns())
    styles.push_back({.name = column.name(), .is_numeric = column.type() == pb::RowLayout::NUMBER});

  auto style = styles.begin() + (query.clock.has_periods() ? 1 : 0);
  for (const Syntax& key : SyntaxOf("--by", job.options().by())) (style++)->kind = KindOfKey(key);
  std::vector<Syntax> calls = SyntaxOf("--agg", job.options().agg());
  if (calls.empty()) calls.push_back(ParseExpression("--agg", "count"));
  for (size_t i = 0; i < calls.size(); ++i, ++style) {
    const Aggregate& aggregate = query.aggregates.all()[i];
    style->kind = KindOfAggregate(aggregate, calls[i]);
    style->is_key = false;
    style->is_summable =
        aggregate.kind == Aggregate::Kind::kCount || aggregate.kind == Aggregate::Kind::kSum;
    style->is_zero_without_lines =
        style->is_summable || aggregate.kind == Aggregate::Kind::kDistinct;
  }
  return styles;
}

}  // namespace logmill
