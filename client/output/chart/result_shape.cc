#include "client/output/chart/result_shape.h"

#include <fmt/format.h>

#include <cmath>

#include "client/output/chart/period_scale.h"
#include "common/text.h"

namespace logmill {
namespace {

constexpr size_t kMostValues = 3;
constexpr size_t kWidestLabel = 60;

// URLs differ at both ends, so the middle goes.
std::string Shortened(Text text) {
  std::string whole = Printable(text);
  if (DisplayWidth(whole) <= kWidestLabel) return whole;
  Text tail = Text(whole).substr(whole.size() - std::min(whole.size(), 4 * kWidestLabel));
  while ((tail[0] & 0xC0) == 0x80) tail.remove_prefix(1);
  while (DisplayWidth(tail) > kWidestLabel / 3) TakeCodePoint(tail);
  return Excerpt(whole, kWidestLabel - kWidestLabel / 3).append(tail);
}

std::string KeyNames(const ResultShape& shape) {
  std::vector<Text> names;
  for (const ColumnStyle& key : std::span(shape.columns).first(shape.keys))
    names.push_back(key.name);
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

ResultShape::ResultShape(const pb::Job& job)
    : columns(ColumnStyles(job)),
      keys(static_cast<size_t>(std::ranges::count_if(columns, &ColumnStyle::is_key))),
      has_period(keys > 0 && columns[0].name == "period"),
      has_numeric_key(keys == 1 && columns[0].is_numeric),
      is_ranking(job.layout().order(0).column() >= keys) {
  for (size_t column = keys; column < columns.size() && values.size() < kMostValues; ++column) {
    if (columns[column].is_numeric) values.push_back(column);
  }
}

std::string ResultShape::Label(std::span<const Text> cells, size_t first) const {
  std::vector<std::string> shown;
  for (size_t key = first; key < keys; ++key) shown.push_back(columns[key].Show(cells[key]));
  return Shortened(fmt::format("{}", fmt::join(shown, "  ")));
}

std::string ResultShape::Title(size_t count) const {
  std::vector<Text> names;
  for (const size_t column : std::span(values).first(count)) names.push_back(columns[column].name);
  return Excerpt(
      fmt::format("{}{}{}", fmt::join(names, ", "), keys > 0 ? " by " : "", KeyNames(*this)));
}

void ResultShape::ForEachPlacedRow(
    const Result& result, const std::function<void(double, std::span<const Text>)>& visit) const {
  double rank = 0;
  result.Visit([&](std::span<const Text> cells) {
    if (has_period) {
      visit(StartOfPeriod(cells[0]), cells);
    } else {
      visit(has_numeric_key ? NumberIn(cells[0]) : ++rank, cells);
    }
    return true;
  });
}

std::string ResultShape::PlaceName() const {
  if (has_period || has_numeric_key) return columns[0].name;
  return (is_ranking ? "rank of " : "position of ") + (keys > 0 ? KeyNames(*this) : "row");
}

std::string Coverage::Note(const Result& result, Text lacking) const {
  if (result.rows() == 0) return ": no rows";
  if (drawn_ == result.rows()) return "";
  return fmt::format(
      ": {} of {}{}", WithCommas(drawn_), Plural(result.rows(), "row"),
      left_out_ == 0 ? "" : fmt::format("; {} without {}", WithCommas(left_out_), lacking));
}

double NumberIn(Text cell) {
  const double number = ParseNumber<double>(cell).value_or(NAN);
  return std::isfinite(number) ? number : NAN;
}

}  // namespace logmill
