#include "client/output/chart/chart.h"

#include <fmt/core.h>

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
  for (const size_t column : shape.values) chart.aggregates.push_back({shape.columns[column], {}});
  result.Visit([&](std::span<const Text> cells) {
    chart.labels.push_back(shape.Label(cells));
    for (size_t i = 0; i < shape.values.size(); ++i)
      chart.aggregates[i].cells.emplace_back(cells[shape.values[i]]);
    return chart.labels.size() < most;
  });
  std::string title = shape.Title(shape.values.size());
  if (chart.labels.size() < result.rows())
    title += fmt::format(": {} of {}", chart.labels.size(), Plural(result.rows(), "row"));
  return {title, std::move(chart)};
}

// Two aggregates against each other if there are two, and otherwise the one against its place.
template <bool kLogarithmic>
Chart MakeDotChart(const Result& result) {
  ResultShape shape(result.job());
  shape.has_period = false;  // Dots go by rank.
  const bool paired = !kLogarithmic && !shape.has_numeric_key && shape.values.size() > 1;
  const size_t y = shape.values[paired ? 1 : 0];
  DotThinner thinner(kLogarithmic);
  for (const auto step : {&DotThinner::Measure, &DotThinner::Add}) {
    shape.ForEachPlacedRow(result, [&](double x, std::span<const Text> cells) {
      (thinner.*step)({paired ? NumberIn(cells[shape.values[0]]) : x, NumberIn(cells[y])});
    });
  }
  return {shape.Title(paired ? 2 : 1),
          DotChart{paired ? shape.columns[shape.values[0]].name : shape.PlaceName(),
                   shape.columns[y], kLogarithmic, thinner.points()}};
}

Text UsualKind(const ResultShape& shape, uint64_t rows) {
  if (shape.has_period) return "line";
  if (shape.has_numeric_key && shape.columns[0].name == "hits") return "loglog";
  return shape.has_numeric_key && rows > kUsualBars ? "histogram" : "bar";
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
  const auto maker = kMakers.find(kind.empty() ? UsualKind(shape, rows) : kind);
  if (maker == kMakers.end())
    Fail(Failure::kUsage, "--chart: '{}' is not line, bar, histogram, scatter or loglog",
         Printable(kind));
  return maker->second;
}

}  // namespace

void CheckChart(const pb::Job& job) { ChooseMaker(job, 0); }

Chart MakeChart(const Result& result) { return ChooseMaker(result.job(), result.rows())(result); }

}  // namespace logmill
