#include "client/web/chart_json.h"

#include <fmt/format.h>

#include "client/output/chart/chart.h"
#include "client/output/chart/result_shape.h"
#include "client/output/json.h"
#include "client/web/table_json.h"

namespace logmill {
namespace {

std::string PointsJson(const std::vector<Point>& points) {
  return JsonArray(points, [](Point point) { return fmt::format("[{},{}]", point.x, point.y); });
}

std::string MeasureJson(const ColumnStyle& column) {
  return fmt::format(R"("name":{},"isBytes":{})", JsonString(column.name),
                     column.kind == ColumnStyle::Kind::kBytes);
}

std::string Fields(const BarChart& chart) {
  const auto bars_json = [](const BarChart::Bars& bars) {
    return fmt::format(R"({{{},"cells":{}}})", MeasureJson(bars.column),
                       JsonArray(bars.cells, std::bind_front(CellJson, bars.column)));
  };
  return fmt::format(R"("kind":"bars","labels":{},"aggregates":{})",
                     JsonArray(chart.labels, JsonString), JsonArray(chart.aggregates, bars_json));
}

std::string Fields(const LineChart& chart) {
  const auto line_json = [](const LineChart::Line& line) {
    return fmt::format(R"({{"label":{},"stretches":{}}})", JsonString(line.label),
                       JsonArray(line.stretches, PointsJson));
  };
  const auto panel_json = [&](const LineChart::Panel& panel) {
    return fmt::format(R"({{{},"lines":{}}})", MeasureJson(panel.column),
                       JsonArray(panel.lines, line_json));
  };
  return fmt::format(R"("kind":"lines","xName":{},"per":{},"isThinned":{},"panels":{})",
                     JsonString(chart.x_name),
                     chart.periods ? JsonString(chart.periods->unit()) : "null", chart.is_thinned,
                     JsonArray(chart.panels, panel_json));
}

std::string Fields(const DotChart& chart) {
  return fmt::format(R"("kind":"dots","xName":{},{},"isLogarithmic":{},"points":{})",
                     JsonString(chart.x_name), MeasureJson(chart.column), chart.is_logarithmic,
                     PointsJson(chart.points));
}

std::string Fields(const Histogram& chart) {
  return fmt::format(R"("kind":"histogram","xName":{},"name":{},"edges":[{:.12g}],"heights":[{}])",
                     JsonString(chart.x_name), JsonString(chart.y_name),
                     fmt::join(chart.edges, ","), fmt::join(chart.heights, ","));
}

}  // namespace

std::string ChartJson(const Result& result) {
  const ResultShape shape(result.job());
  if (shape.keys == 0 || shape.values.empty() || result.rows() == 0 || !result.is_whole())
    return "null";
  const Chart chart = MakeChart(result);
  return fmt::format(R"({{"title":{},{}}})", JsonString(chart.title),
                     std::visit([](const auto& drawn) { return Fields(drawn); }, chart.shape));
}

}  // namespace logmill
