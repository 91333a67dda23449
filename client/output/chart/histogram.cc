#include "client/output/chart/histogram.h"

#include <fmt/core.h>

#include "client/output/chart/result_shape.h"

namespace logmill {
namespace {

using ForEachValue = std::function<void(const std::function<void(Point)>&)>;

// The lower edges of bins for these values, and one edge more. They double where a long tail would
// put most values in the first.
std::vector<double> BinEdges(const ForEachValue& for_each_value) {
  constexpr double kMostBins = 30;
  Interval range;
  bool whole = true;
  for_each_value([&](Point value) {
    range.Include(value.x);
    whole &= value.x == std::floor(value.x);
  });
  const double low = range.low;
  const double high = range.high;
  if (std::isnan(low)) return {0, 1};
  int64_t majority_in_first = 0;
  if (low >= 0 && high > kMostBins)
    for_each_value([&](Point value) { majority_in_first += high > kMostBins * value.x ? 1 : -1; });
  std::vector<double> edges;
  if (majority_in_first > 0) {
    edges = {low < 1 ? 0 : std::exp2(std::floor(std::log2(low)))};
    while (edges.back() <= high) edges.push_back(std::max(2 * edges.back(), 1.0));
    return edges;
  }
  const double least =
      std::max({(high - low) / kMostBins, whole ? 1 : 1e-9, std::abs(high) * 1e-9});
  double width = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {2.0, 2.5, 2.0}) width *= width < least ? factor : 1;
  // Three times 0.2 is a little more than 0.6 as a log has it, so each edge is read as text too.
  for (double bin = std::floor(low / width); edges.empty() || edges.back() <= high; ++bin)
    edges.push_back(NumberIn(fmt::format("{:.14g}", bin * width)));
  return edges;
}

}  // namespace

Chart MakeHistogram(const Result& result) {
  const ResultShape shape(result.job());
  const size_t first = shape.values[0];
  const bool bins_key = shape.has_numeric_key && shape.columns[first].is_summable;
  Coverage coverage;
  const ForEachValue for_each_value = [&](const std::function<void(Point)>& visit) {
    coverage = {};
    result.Visit([&](std::span<const Text> cells) {
      const Point row = bins_key ? Point{NumberIn(cells[0]), NumberIn(cells[first])}
                                 : Point{NumberIn(cells[first]), 1};
      coverage.Count(!std::isnan(row.x + row.y));
      if (!std::isnan(row.x + row.y)) visit(row);
      return true;
    });
  };
  const std::vector<double> edges = BinEdges(for_each_value);
  std::vector<double> heights(edges.size() - 1);
  for_each_value([&](Point value) {
    const ptrdiff_t above = std::ranges::upper_bound(edges, value.x) - edges.begin();
    heights[std::max<ptrdiff_t>(above - 1, 0)] += value.y;
  });
  const std::string& measured = shape.columns[bins_key ? 0 : first].name;
  return {"Distribution of " + measured + coverage.Note(result),
          Histogram{measured, bins_key ? shape.columns[first].name : "rows", edges, heights}};
}

}  // namespace logmill
