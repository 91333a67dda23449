#include "client/output/chart_parts.h"

#include <fmt/format.h>

#include <cmath>

#include "client/output/gnuplot.h"
#include "common/text.h"
#include "engine/expr/query.h"
#include "engine/rows/row_codec.h"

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

std::pair<double, double> Extent(std::span<const Point> points, double Point::*axis) {
  if (points.empty()) return {1, 1};
  const auto [least, most] = std::ranges::minmax(points, {}, axis);
  return {least.*axis, most.*axis};
}

}  // namespace

const Text kChartStyle = R"gp(set border 3 linecolor rgb "#707070"
set tics nomirror out scale 0.5 textcolor rgb "#202020"
set grid back linetype 1 linewidth 0.5 linecolor rgb "#e0e0e0"
set format xy "%.12g"
set style fill solid 1 noborder
unset key
)gp";

ResultShape::ResultShape(const pb::Job& job)
    : names(ColumnNames(job.layout())), keys(Query(job).key_count()) {
  const auto is_number = [&](size_t column) {
    return job.layout().columns(static_cast<int>(column)).type() == pb::RowLayout::NUMBER;
  };

  has_period = keys > 0 && names[0] == "period";
  has_numeric_key = keys == 1 && is_number(0);
  for (size_t column = keys; column < names.size() && values.size() < kMostValues; ++column) {
    if (is_number(column)) values.push_back(column);
  }
}

std::string ResultShape::Label(std::span<const Text> cells, size_t first) const {
  return Shortened(fmt::format("{}", fmt::join(cells.subspan(first, keys - first), "  ")));
}

std::string ResultShape::KeyNames(size_t first) const {
  return fmt::format("{}", fmt::join(std::span(names).subspan(first, keys - first), ", "));
}

double NumberIn(Text cell) {
  const double number = ParseNumber<double>(cell).value_or(NAN);
  return std::isfinite(number) ? number : NAN;
}

double StartOf(Text period) {
  const bool is_week = Contains(period, "-W");
  const Text known = is_week ? period.substr(0, 4) : period;
  constexpr Text kJanuaryFirst = "0000-01-01";
  const Timestamp stamp = ReadTimestamp(fmt::format(
      "{}{}", known, kJanuaryFirst.substr(std::min(known.size(), kJanuaryFirst.size()))));
  if (stamp.kind < Timestamp::Kind::kLocal) return NAN;
  if (!is_week) return static_cast<double>(stamp.wall);
  // The first week is the one with January 4, and 1970 began on a Thursday.
  const int64_t fourth = stamp.wall / kSecondsPerDay + 3;
  const auto monday = static_cast<double>(fourth - (fourth + 3) % 7);
  return (monday + 7 * (NumberIn(period.substr(6)) - 1)) * kSecondsPerDay;
}

std::string InlineData(std::span<const Point> points, double widest_step) {
  // gnuplot warns of a plot without points, but not of one outside its range.
  std::string data = points.empty() ? "1e-300 1e300\n" : "";
  for (const Point& point : points) {
    if (&point != points.data() && point.x - (&point)[-1].x > widest_step) data += "\n";
    data += fmt::format("{} {}\n", point.x, point.y);
  }
  return data + "e\n";
}

std::string Tics(char axis, const std::vector<std::pair<std::string, double>>& labels) {
  Names tics;
  for (const auto& [label, at] : labels)  // To gnuplot a label is a format.
    tics.push_back(fmt::format("{} {:.1f}", GnuplotString(ReplaceAll(label, "%", "%%")), at));
  return tics.empty() ? fmt::format("unset {}tics\n", axis)
                      : fmt::format("set {}tics ({})\n", axis, fmt::join(tics, ", "));
}

std::string Range(char axis, std::span<const Point> points, bool logarithmic) {
  auto [low, high] = Extent(points, axis == 'x' ? &Point::x : &Point::y);
  if (logarithmic)
    return fmt::format("set {}range [{:e}:{:e}]\n", axis, low / 1.3,
                       std::max(high * 1.5, low * 10));
  if (axis == 'y') low = std::min(low, 0.0);
  const double room = high > low ? (high - low) / 25 : std::max(std::abs(low) * 1e-9, 1.0);
  const bool in_millions = high - low >= 1e6;
  return fmt::format("set {0}range [{1:.17e}:{2:.17e}]\nset format {0} '{3}'\n", axis,
                     low == 0 ? 0 : low - room, high + room, in_millions ? "%.2s%c" : "%.12g");
}

Text Colour(size_t series) {
  static constexpr auto kColours = std::to_array<Text>(
      {"#1f6fb2", "#d9730d", "#1a936f", "#c0392b", "#7d5ba6", "#8c6d46", "#d45d9b", "#5f6b76"});
  return kColours[series % kColours.size()];
}

}  // namespace logmill
