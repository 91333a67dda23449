#include "client/output/chart/chart.h"

#include <map>

#include "client/output/chart/histogram.h"
#include "client/output/chart/line_chart.h"
#include "client/output/chart/result_shape.h"
#include "common/text.h"

namespace logmill {
namespace {

constexpr size_t kUsualBars = 25;
constexpr size_t kMostBars = 100;

Chart MakeBarChart(const Result& result) {
  const ResultShape shape(result.job());
  const size_t most = result.job().options().has_top() ? kMostBars : kUsualBars;
  BarChart chart;
  Coverage coverage;
  for (const size_t column : shape.values) chart.aggregates.push_back({shape.columns[column], {}});
  result.Visit([&](std::span<const Text> cells) {
    coverage.Count(/*is_drawn=*/true);
    chart.labels.push_back(shape.Label(cells));
    for (size_t i = 0; i < shape.values.size(); ++i)
      chart.aggregates[i].cells.emplace_back(cells[shape.values[i]]);
    return chart.labels.size() < most;
  });
  return {shape.Title(shape.values.size()) + coverage.Note(result), std::move(chart)};
}

// Two aggregates against each other if there are two, and otherwise the one against its place.
template <bool kLogarithmic>
Chart MakeDotChart(const Result& result) {
  ResultShape shape(result.job());
  shape.has_period = false;  // Dots go by rank.
  const bool paired = !kLogarithmic && !shape.has_numeric_key && shape.values.size() > 1;
  const size_t y = shape.values[paired ? 1 : 0];
  DotThinner thinner(kLogarithmic);
  const auto for_each_point = [&](const std::function<void(Point)>& visit) {
    shape.ForEachPlacedRow(result, [&](double x, std::span<const Text> cells) {
      visit({paired ? NumberIn(cells[shape.values[0]]) : x, NumberIn(cells[y])});
    });
  };
  Coverage coverage;
  for_each_point([&](Point point) { coverage.Count(thinner.Measure(point)); });
  for_each_point([&](Point point) { thinner.Add(point); });
  return {shape.Title(paired ? 2 : 1) +
              coverage.Note(result, kLogarithmic ? "a number above 0" : "a number"),
          DotChart{paired ? shape.columns[shape.values[0]].name : shape.PlaceName(),
                   shape.columns[y], kLogarithmic, thinner.points()}};
}

Text UsualKind(const pb::Job& job, const ResultShape& shape, uint64_t rows) {
  if (shape.has_period) return "line";
  if (shape.has_numeric_key && shape.columns[0].name == "hits") return "loglog";
  if (!shape.has_numeric_key || rows <= kUsualBars || job.options().has_top()) return "bar";
  return shape.columns[shape.values[0]].is_summable ? "histogram" : "scatter";
}

using ChartMaker = Chart (*)(const Result&);

ChartMaker ChooseMaker(const pb::Job& job, uint64_t rows) {
  static const std::map<Text, ChartMaker> kMakers = {{"line", MakeLineChart},
                                                     {"bar", MakeBarChart},
                                                     {"histogram", MakeHistogram},
                                                     {"scatter", MakeDotChart<false>},
                                                     {"loglog", MakeDotChart<true>}};
  const ResultShape shape(job);
  if (shape.values.empty()) Fail(Failure::kUsage, "--plot needs an aggregate that is a number");
  const std::string& kind = job.options().chart();
  const auto maker = kMakers.find(kind.empty() ? UsualKind(job, shape, rows) : kind);
  if (maker == kMakers.end())
    Fail(Failure::kUsage, "--chart: '{}' is not line, bar, histogram, scatter or loglog",
         Printable(kind));
  return maker->second;
}

}  // namespace

void CheckChart(const pb::Job& job) { ChooseMaker(job, 0); }

Chart MakeChart(const Result& result) { return ChooseMaker(result.job(), result.rows())(result); }

}  // namespace logmill
