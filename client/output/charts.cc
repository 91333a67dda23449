#include "client/output/charts.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "client/output/chart_parts.h"
#include "client/output/gnuplot.h"
#include "client/output/table.h"
#include "common/text.h"
#include "engine/rows/merge_runs.h"
#include "engine/rows/row_spool.h"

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

// The keys beside the period that have the largest totals. There may be millions of keys, so their
// values are sorted together and not kept in a table.
Names LargestSeries(const ChartSource& source, const ResultShape& shape) {
  RowSpool by_label;
  source.for_each_row([&](Cells cells) {
    const double size = std::fmax(std::abs(NumberIn(cells[shape.values[0]])), 0);
    by_label.Add(shape.Label(cells, 1), {reinterpret_cast<const char*>(&size), sizeof size});
    return true;
  });
  std::set<std::pair<double, std::string>> largest;  // By their negated totals.
  std::optional<std::pair<double, std::string>> current;
  const auto close_current = [&] {
    if (current) largest.insert(*current);
    if (largest.size() > kMostLines) largest.erase(std::prev(largest.end()));
  };
  const auto add_up = [&](std::span<const Text> rows, Text /*rendered*/) {
    for (Text row : rows) {
      if (const Text label = TakeWithLength(row); !current || current->second != label) {
        close_current();
        current.emplace(0, label);
      }
      current->first -= Load<double>(row.data());
    }
    return true;
  };
  MergeRuns(std::move(by_label).Finish(source.pool), {.render = nullptr, .take = add_up},
            source.pool);
  close_current();
  Names names;
  for (const auto& [total, name] : largest) names.push_back(name);
  return names;
}

// Some of the periods as labels, and the widest step that leaves none out.
class PeriodAxis {
 public:
  explicit PeriodAxis(Interval starts) : starts_(starts) {}

  void Add(double start, Text label) {
    constexpr size_t kEnoughForStep = 4096;
    if (std::isnan(start)) return;
    if (sample_.size() < kEnoughForStep) sample_.insert(start);
    const auto [first, is_new] =
        firsts_.try_emplace(starts_.PartOf(start, LineThinner::kColumns), label, start);
    if (!is_new && start < first->second.second) first->second = {std::string(label), start};
  }

  [[nodiscard]] std::string Marks() const {
    constexpr double kMostLabels = 6;
    Labels labels;
    for (const auto& [column, first] : firsts_) {
      if (labels.empty() || first.second - labels.back().second >= Width() / kMostLabels)
        labels.push_back(first);
    }
    return Tics('x', labels);
  }

  [[nodiscard]] double WidestStep() const {
    double step = HUGE_VAL;
    double previous = -HUGE_VAL;
    for (const double start : sample_)
      step = std::min(step, start - std::exchange(previous, start));
    return std::fmax(1.5 * step, Width() / LineThinner::kColumns);
  }

 private:
  [[nodiscard]] double Width() const { return starts_.high - starts_.low; }

  Interval starts_;
  std::set<double> sample_;
  std::map<size_t, std::pair<std::string, double>> firsts_;  // Of each column of the chart.
};

// Calls `visit` with each row, and where it stands from left to right.
void ForEachPlacedRow(const ChartSource& source, const ResultShape& shape,
                      const std::function<void(double, Cells)>& visit) {
  size_t rank = 0;
  source.for_each_row([&](Cells cells) {
    visit(PlaceOf(shape, cells, ++rank), cells);
    return true;
  });
}

// A line for each of the largest keys beside the period; without those, a panel for each aggregate.
Chart Lines(const ChartSource& source) {
  const ResultShape shape(source.job);
  const bool by_key = shape.has_period && shape.keys > 1;
  const Names series = by_key ? LargestSeries(source, shape) : Names();
  Interval xs;
  ForEachPlacedRow(source, shape, [&](double x, Cells /*cells*/) { xs.Include(x); });
  std::vector thinners(by_key ? std::max<size_t>(series.size(), 1) : shape.values.size(),
                       LineThinner(xs));
  PeriodAxis axis(xs);
  ForEachPlacedRow(source, shape, [&](double x, Cells cells) {
    if (shape.has_period) axis.Add(x, cells[0]);
    if (!by_key) {
      for (size_t i = 0; i < thinners.size(); ++i)
        thinners[i].Add({x, NumberIn(cells[shape.values[i]])});
    } else if (const std::optional<size_t> line = IndexOf(series, shape.Label(cells, 1))) {
      thinners[*line].Add({x, NumberIn(cells[shape.values[0]])});
    }
  });
  std::vector<std::vector<Point>> lines;
  std::vector<Point> all;
  for (const LineThinner& thinner : thinners)
    std::ranges::copy(lines.emplace_back(thinner.FromLeftToRight()), std::back_inserter(all));

  const size_t panels = by_key ? 1 : lines.size();
  Chart chart{Multiplot(panels, 1, Title(shape, panels)) +
                  (shape.has_period ? axis.Marks() : Set("xlabel", PlaceName(shape))) +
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
      data += InlineData(lines[i], axis.WidestStep());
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
  DotThinner thinner(kLogarithmic);
  for (const auto step : {&DotThinner::Measure, &DotThinner::Add}) {
    ForEachPlacedRow(source, shape, [&](double x, Cells cells) {
      (thinner.*step)({paired ? NumberIn(cells[shape.values[0]]) : x, NumberIn(cells[y])});
    });
  }
  const std::vector<Point>& points = thinner.points();
  return {fmt::format("{}{}", kChartStyle, kLogarithmic ? "set logscale xy\n" : "") +
          Set("title", Title(shape, paired ? 2 : 1)) +
          Set("xlabel", paired ? shape.names[shape.values[0]] : PlaceName(shape)) +
          Set("ylabel", shape.names[y]) + Range('x', points, kLogarithmic) +
          Range('y', points, kLogarithmic) +
          fmt::format("plot '-' with points pointtype 7 pointsize 0.6 linecolor rgb '{}'\n",
                      Colour(0)) +
          InlineData(points)};
}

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
  for (double bin = std::floor(low / width); edges.empty() || edges.back() <= high; ++bin)
    edges.push_back(bin * width);
  return edges;
}

// A numeric key, weighed by its aggregate; otherwise how many rows have each value of the
// aggregate.
Chart Histogram(const ChartSource& source) {
  const ResultShape shape(source.job);
  const size_t first = shape.values[0];
  const ForEachValue for_each_value = [&](const std::function<void(Point)>& visit) {
    source.for_each_row([&](Cells cells) {
      const Point row = shape.has_numeric_key ? Point{NumberIn(cells[0]), NumberIn(cells[first])}
                                              : Point{NumberIn(cells[first]), 1};
      if (!std::isnan(row.x + row.y)) visit(row);
      return true;
    });
  };
  const std::vector<double> edges = BinEdges(for_each_value);
  std::vector<Point> bins;
  Labels labels;
  for (const double edge : edges) {
    labels.emplace_back(WithCommas(fmt::format("{:.12g}", edge)), bins.size());
    bins.push_back({static_cast<double>(bins.size()) + 0.5, 0});
  }
  for_each_value([&](Point value) {
    bins[std::max<ptrdiff_t>(std::ranges::upper_bound(edges, value.x) - edges.begin() - 1, 0)].y +=
        value.y;
  });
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
