#include "client/output/charts.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "client/output/chart_parts.h"
#include "client/output/gnuplot.h"
#include "client/output/table.h"
#include "common/text.h"

namespace logmill {
namespace {

constexpr size_t kUsualBars = 25;
constexpr size_t kMostBars = 100;
constexpr size_t kMostLines = 8;

using Cells = std::span<const Text>;
using Labels = std::vector<std::pair<std::string, double>>;

std::string Set(Text what, Text text) {
  return fmt::format("set {} {}\n", what, GnuplotString(text));
}

std::string Multiplot(size_t rows, size_t columns, Text title) {
  return fmt::format("{}set multiplot layout {},{} title {}\n", kChartStyle, rows, columns,
                     GnuplotString(title));
}

std::string Title(const ResultShape& shape, size_t values) {
  Names names;
  for (const size_t column : std::span(shape.values).first(values))
    names.push_back(shape.names[column]);
  return Excerpt(fmt::format("{}{}{}", fmt::join(names, ", "), shape.keys > 0 ? " by " : "",
                             shape.KeyNames()));
}

// They lie on their sides, so that long labels can be read. Each aggregate has its own scale.
Chart Bars(const ChartSource& source) {
  constexpr size_t kPixelsPerColumn = 9;
  constexpr size_t kPixelsPerBar = 22;
  const ResultShape shape(source.job);
  const size_t most = source.job.options().has_top() ? kMostBars : kUsualBars;
  Labels labels;
  std::vector<Names> values(shape.values.size());
  size_t widest = 0;
  source.for_each_row([&](Cells cells) {
    const auto& label = labels.emplace_back(shape.Label(cells), labels.size());
    widest = std::max(widest, DisplayWidth(label.first));
    for (size_t i = 0; i < values.size(); ++i) values[i].emplace_back(cells[shape.values[i]]);
    return labels.size() < most;
  });

  const size_t margin = kPixelsPerColumn * widest + 30;
  const size_t panel = std::max<size_t>(700 / values.size(), 320);
  Chart chart{"", margin + panel * values.size(),
              110 + kPixelsPerBar * std::max<size_t>(labels.size(), 2)};
  const std::string cut = labels.size() < source.rows
                              ? fmt::format(": {} of {}", labels.size(), Plural(source.rows, "row"))
                              : "";
  chart.script = Multiplot(1, values.size(), Title(shape, values.size()) + cut) +
                 "unset grid\nunset xtics\nset border 2\n" +
                 fmt::format("set yrange [{}:-0.6]\n", static_cast<double>(labels.size()) - 0.4);
  for (size_t i = 0; i < values.size(); ++i) {
    const auto share = [&](size_t pixels) {
      return static_cast<double>(pixels) / static_cast<double>(chart.width);
    };
    std::vector<Point> bars;
    double low = 0;
    double high = 0;
    chart.script += "unset label\n";
    for (size_t row = 0; row < values[i].size(); ++row) {
      const double value = std::isnan(NumberIn(values[i][row])) ? 0 : NumberIn(values[i][row]);
      bars.push_back({value, static_cast<double>(row)});
      low = std::min(low, value);
      high = std::max(high, value);
      chart.script +=
          fmt::format("set label {} at {:e},{} offset 0.5,0\n",
                      GnuplotString(WithCommas(values[i][row])), std::max(value, 0.0), row);
    }
    const double span = high > low ? high - low : 1;
    chart.script +=
        Tics('y', i == 0 ? labels : Labels()) + Set("xlabel", shape.names[shape.values[i]]) +
        fmt::format("set lmargin at screen {}\nset rmargin at screen {}\nset xrange [{:e}:{:e}]\n",
                    share(margin + i * panel), share(margin + (i + 1) * panel - 10), low,
                    low + span * static_cast<double>(panel) / static_cast<double>(panel - 130)) +
        fmt::format(
            "plot '-' using ($1/2):2:(abs($1)/2):(0.36) with boxxyerrorbars linecolor rgb '{}'\n",
            Colour(i)) +
        InlineData(bars);
  }
  chart.script += "unset multiplot\n";
  return chart;
}

// Where a row stands from left to right: at its period, its key, or its rank.
double PlaceOf(const ResultShape& shape, Cells cells, size_t rank) {
  if (shape.has_period) return StartOf(cells[0]);
  return shape.has_numeric_key ? NumberIn(cells[0]) : static_cast<double>(rank);
}

std::string PlaceName(const ResultShape& shape) {
  return shape.has_period || shape.has_numeric_key
             ? shape.names[0]
             : "rank of " + (shape.keys > 0 ? shape.KeyNames() : "row");
}

// The keys beside the period that have the largest totals.
Names LargestSeries(const ChartSource& source, const ResultShape& shape) {
  std::map<std::string, double> totals;
  source.for_each_row([&](Cells cells) {
    totals[shape.Label(cells, 1)] += std::fmax(std::abs(NumberIn(cells[shape.values[0]])), 0);
    return true;
  });
  std::vector<std::pair<std::string, double>> largest(std::min(totals.size(), kMostLines));
  std::partial_sort_copy(totals.begin(), totals.end(), largest.begin(), largest.end(),
                         [](const auto& a, const auto& b) {
                           return std::tie(b.second, a.first) < std::tie(a.second, b.first);
                         });
  Names names;
  for (const auto& [name, total] : largest) names.push_back(name);
  return names;
}

// Some of the periods as labels, and the widest step that leaves none out.
std::pair<std::string, double> PeriodAxis(const std::map<double, std::string>& periods) {
  constexpr double kMostLabels = 6;
  Labels labels;
  double step = HUGE_VAL;
  double previous = -HUGE_VAL;
  for (const auto& [start, label] : periods) {
    const double apart = (periods.rbegin()->first - periods.begin()->first) / kMostLabels;
    if (labels.empty() || start - labels.back().second >= apart) labels.emplace_back(label, start);
    step = std::min(step, start - std::exchange(previous, start));
  }
  return {Tics('x', labels), 1.5 * step};
}

// A line for each of the largest keys beside the period; without those, a panel for each aggregate.
Chart Lines(const ChartSource& source) {
  const ResultShape shape(source.job);
  const bool by_key = shape.has_period && shape.keys > 1;
  const Names series = by_key ? LargestSeries(source, shape) : Names();
  std::vector<std::vector<Point>> lines(by_key ? std::max<size_t>(series.size(), 1)
                                               : shape.values.size());
  std::map<double, std::string> periods;
  size_t rank = 0;
  source.for_each_row([&](Cells cells) {
    const double x = PlaceOf(shape, cells, ++rank);
    if (shape.has_period && !std::isnan(x)) periods.try_emplace(x, cells[0]);
    if (!by_key) {
      for (size_t i = 0; i < lines.size(); ++i)
        lines[i].push_back({x, NumberIn(cells[shape.values[i]])});
    } else if (const std::optional<size_t> line = IndexOf(series, shape.Label(cells, 1))) {
      lines[*line].push_back({x, NumberIn(cells[shape.values[0]])});
    }
    return true;
  });
  std::vector<Point> all;
  for (std::vector<Point>& line : lines) {
    std::erase_if(line, [](Point point) { return std::isnan(point.x + point.y); });
    std::ranges::sort(line);
    if (!shape.has_period) Thin(line, /*logarithmic=*/false);
    all.insert(all.end(), line.begin(), line.end());
  }

  const auto [tics, widest_step] = PeriodAxis(periods);
  const size_t panels = by_key ? 1 : lines.size();
  Chart chart{Multiplot(panels, 1, Title(shape, panels)) +
                  (shape.has_period ? tics : Set("xlabel", PlaceName(shape))) +
                  Range('x', all, false) + "set lmargin 16\nset rmargin 8\n",
              1100, std::max<size_t>(600, 280 * panels)};
  const auto drawn = [&](size_t i) {
    return fmt::format(
        "'-' with linespoints pointtype 7 pointsize {} linewidth 1.6 linecolor rgb '{}' title {}",
        lines[i].size() > 100 ? 0.2 : 0.6, Colour(i),
        GnuplotString(i < series.size() ? series[i] : ""));
  };
  for (size_t panel = 0; panel < panels; ++panel) {
    Names plots;
    std::string data;
    for (size_t i = panel; i < (by_key ? lines.size() : panel + 1); ++i) {
      plots.push_back(drawn(i));
      data += InlineData(lines[i], widest_step);
    }
    chart.script += (by_key ? "set key below left Left reverse\n" : "") +
                    Set("ylabel", shape.names[shape.values[panel]]) +
                    Range('y', by_key ? all : lines[panel], false) +
                    fmt::format("plot {}\n{}", fmt::join(plots, ", "), data);
  }
  chart.script += "unset multiplot\n";
  return chart;
}

// Two aggregates against each other if there are two, and otherwise the one against its place.
template <bool kLogarithmic>
Chart Dots(const ChartSource& source) {
  ResultShape shape(source.job);
  shape.has_period = false;  // Dots go by rank.
  const bool paired = !kLogarithmic && !shape.has_numeric_key && shape.values.size() > 1;
  const size_t y = shape.values[paired ? 1 : 0];
  std::vector<Point> points;
  source.for_each_row([&](Cells cells) {
    points.push_back(
        {paired ? NumberIn(cells[shape.values[0]]) : PlaceOf(shape, cells, points.size() + 1),
         NumberIn(cells[y])});
    return true;
  });
  Thin(points, kLogarithmic);
  return {fmt::format("{}{}", kChartStyle, kLogarithmic ? "set logscale xy\n" : "") +
          Set("title", Title(shape, paired ? 2 : 1)) +
          Set("xlabel", paired ? shape.names[shape.values[0]] : PlaceName(shape)) +
          Set("ylabel", shape.names[y]) + Range('x', points, kLogarithmic) +
          Range('y', points, kLogarithmic) +
          fmt::format("plot '-' with points pointtype 7 pointsize 0.6 linecolor rgb '{}'\n",
                      Colour(0)) +
          InlineData(points)};
}

// The lower edges of bins for sorted values, and one edge more. They double where a long tail would
// put nearly everything in the first.
std::vector<double> BinEdges(std::span<const Point> values) {
  constexpr double kMostBins = 30;
  if (values.empty()) return {0, 1};
  const double low = values.front().x;
  const double high = values.back().x;
  std::vector<double> edges;
  if (low >= 0 && high > kMostBins && high > kMostBins * values[values.size() / 2].x) {
    edges = {low < 1 ? 0 : std::exp2(std::floor(std::log2(low)))};
    while (edges.back() <= high) edges.push_back(std::max(2 * edges.back(), 1.0));
    return edges;
  }
  const bool whole =
      std::ranges::all_of(values, [](Point value) { return value.x == std::floor(value.x); });
  const double least =
      std::max({(high - low) / kMostBins, whole ? 1 : 1e-9, std::abs(high) * 1e-9});
  double width = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {2.0, 2.5, 2.0}) width *= width < least ? factor : 1;
  for (double bin = std::floor(low / width); edges.empty() || edges.back() <= high; ++bin)
    edges.push_back(bin * width);
  return edges;
}

// A numeric key, weighed by its aggregate; otherwise how many rows have each value of the
// aggregate.
Chart Histogram(const ChartSource& source) {
  const ResultShape shape(source.job);
  const size_t first = shape.values[0];
  std::map<double, double> weights;
  source.for_each_row([&](Cells cells) {
    const Point row = shape.has_numeric_key ? Point{NumberIn(cells[0]), NumberIn(cells[first])}
                                            : Point{NumberIn(cells[first]), 1};
    if (!std::isnan(row.x + row.y)) weights[row.x] += row.y;
    return true;
  });
  std::vector<Point> values;
  for (const auto& [value, weight] : weights) values.push_back({value, weight});

  const std::vector<double> edges = BinEdges(values);
  std::vector<Point> bins;
  Labels labels;
  for (const double edge : edges) {
    labels.emplace_back(WithCommas(fmt::format("{:.12g}", edge)), bins.size());
    bins.push_back({static_cast<double>(bins.size()) + 0.5, 0});
  }
  for (const Point& value : values)
    bins[std::max<ptrdiff_t>(std::ranges::upper_bound(edges, value.x) - edges.begin() - 1, 0)].y +=
        value.y;
  const std::string& measured = shape.names[shape.has_numeric_key ? 0 : first];
  return {
      std::string(kChartStyle) + Set("title", "Distribution of " + measured) +
      Set("xlabel", measured + ", from each mark up to the next") +
      Set("ylabel", shape.has_numeric_key ? shape.names[first] : "rows") + Tics('x', labels) +
      fmt::format("set xtics rotate by -45\nset rmargin 13\nset boxwidth 0.92\nset xrange [0:{}]\n",
                  edges.size() - 1) +
      Range('y', bins, false) + fmt::format("plot '-' with boxes linecolor rgb '{}'\n", Colour(0)) +
      InlineData(std::span(bins).first(bins.size() - 1))};
}

Text UsualKind(const ResultShape& shape, uint64_t rows) {
  if (shape.has_period) return "line";
  if (shape.has_numeric_key && shape.names[0] == "hits") return "loglog";
  return shape.has_numeric_key && rows > kUsualBars ? "histogram" : "bar";
}

}  // namespace

ChartMaker ChooseChart(const pb::Job& job, uint64_t rows) {
  static const std::map<Text, ChartMaker> kMakers = {{"line", Lines},
                                                     {"bar", Bars},
                                                     {"histogram", Histogram},
                                                     {"scatter", Dots<false>},
                                                     {"loglog", Dots<true>}};
  const ResultShape shape(job);
  if (shape.values.empty()) Fail(Failure::kUsage, "--plot needs an aggregate that is a number");
  const std::string& kind = job.options().chart();
  const auto maker = kMakers.find(kind.empty() ? UsualKind(shape, rows) : kind);
  if (maker == kMakers.end())
    Fail(Failure::kUsage, "--chart: '{}' is not line, bar, histogram, scatter or loglog",
         Printable(kind));
  return maker->second;
}

}  // namespace logmill
