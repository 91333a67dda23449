#include "client/output/chart/gnuplot_script.h"

#include <fmt/format.h>

#include "client/output/chart/gnuplot.h"
#include "client/output/chart/result_shape.h"
#include "common/text.h"
#include "engine/format/parser.h"

namespace logmill {
namespace {

using Labels = std::vector<std::pair<std::string, double>>;

constexpr Text kChartStyle = R"gp(set border 3 linecolor rgb "#707070"
set tics nomirror out scale 0.5 textcolor rgb "#202020"
set grid back linetype 1 linewidth 0.5 linecolor rgb "#e0e0e0"
set format xy "%.12g"
set style fill solid 1 noborder
unset key
)gp";

Text Colour(size_t series) {
  static constexpr auto kColours = std::to_array<Text>(
      {"#1f6fb2", "#d9730d", "#1a936f", "#c0392b", "#7d5ba6", "#8c6d46", "#d45d9b", "#5f6b76"});
  return kColours[series % kColours.size()];
}

std::string Set(Text what, Text text) {
  return fmt::format("set {} {}\n", what, GnuplotString(text));
}

std::string Multiplot(size_t rows, size_t columns, Text title) {
  return fmt::format("{}set multiplot layout {},{} title {}\n", kChartStyle, rows, columns,
                     GnuplotString(title));
}

std::string Tics(char axis, const Labels& labels) {
  Names tics;
  for (const auto& [label, at] : labels)  // To gnuplot a label is a format.
    tics.push_back(fmt::format("{} {:.1f}", GnuplotString(ReplaceAll(label, "%", "%%")), at));
  return tics.empty() ? fmt::format("unset {}tics\n", axis)
                      : fmt::format("set {}tics ({})\n", axis, fmt::join(tics, ", "));
}

std::pair<double, double> Extent(std::span<const Point> points, double Point::*axis) {
  if (points.empty()) return {1, 1};
  const auto [least, most] = std::ranges::minmax(points, {}, axis);
  return {least.*axis, most.*axis};
}

// A range that holds these values with some room, even if there is only one or none.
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

// Adds a file with these points, and returns its name for `plot`. A line breaks between stretches.
std::string AddData(const std::vector<std::vector<Point>>& stretches, GnuplotScript& script) {
  std::string data;
  for (const std::vector<Point>& stretch : stretches) {
    for (const Point point : stretch) data += fmt::format("{} {}\n", point.x, point.y);
    if (!stretch.empty()) data += "\n";
  }
  // gnuplot warns of a plot without points, but not of one outside its range.
  script.files.push_back(data.empty() ? "1e-300 1e300\n" : data);
  return fmt::format("'{}'", script.files.size() - 1);
}

// They lie on their sides, so that long labels can be read.
GnuplotScript Draw(const BarChart& chart, Text title) {
  constexpr size_t kPixelsPerColumn = 9;
  constexpr size_t kPixelsPerBar = 22;
  Labels labels;
  size_t widest = 0;
  for (const std::string& label : chart.labels) {
    labels.emplace_back(label, labels.size());
    widest = std::max(widest, DisplayWidth(label));
  }
  const size_t panels = chart.aggregates.size();
  const size_t margin = kPixelsPerColumn * widest + 30;
  const size_t panel = std::max<size_t>(700 / panels, 320);
  GnuplotScript script{
      .commands = Multiplot(1, panels, title) + "unset grid\nunset xtics\nset border 2\n" +
                  fmt::format("set yrange [{}:-0.6]\n", static_cast<double>(labels.size()) - 0.4),
      .width = margin + panel * panels,
      .height = 110 + kPixelsPerBar * std::max<size_t>(labels.size(), 2)};
  const auto share = [&](size_t pixels) {
    return static_cast<double>(pixels) / static_cast<double>(script.width);
  };
  for (size_t i = 0; i < panels; ++i) {
    std::vector<Point> bars;
    Interval values{0, 0};
    script.commands += "unset label\n";
    for (const std::string& cell : chart.aggregates[i].cells) {
      const double value = std::isnan(NumberIn(cell)) ? 0 : NumberIn(cell);
      script.commands +=
          fmt::format("set label {} at {:e},{} offset 0.5,0\n", GnuplotString(WithCommas(cell)),
                      std::max(value, 0.0), bars.size());
      bars.push_back({value, static_cast<double>(bars.size())});
      values.Include(value);
    }
    const double span = values.high > values.low ? values.high - values.low : 1;
    const std::string data = AddData({bars}, script);
    script.commands +=
        Tics('y', i == 0 ? labels : Labels()) + Set("xlabel", chart.aggregates[i].column.name) +
        fmt::format(
            "set lmargin at screen {}\nset rmargin at screen {}\nset xrange [{:e}:{:e}]\n",
            share(margin + i * panel), share(margin + (i + 1) * panel - 10), values.low,
            values.low + span * static_cast<double>(panel) / static_cast<double>(panel - 130)) +
        fmt::format(
            "plot {} using ($1/2):2:(abs($1)/2):(0.36) with boxxyerrorbars linecolor rgb '{}'\n",
            data, Colour(i));
  }
  script.commands += "unset multiplot\n";
  return script;
}

std::string PeriodTics(const PeriodScale& periods, Interval starts) {
  constexpr double kMostLabels = 6;
  Labels labels;
  for (double start = starts.low; start <= starts.high;) {
    labels.emplace_back(periods.Label(start), start);
    const double count = (starts.high - starts.low) / periods.seconds() + 1;
    start = periods.Shifted(start, static_cast<int>(std::ceil(count / kMostLabels)));
  }
  return Tics('x', labels);
}

GnuplotScript Draw(const LineChart& chart, Text title) {
  std::vector<Point> ends;
  if (!std::isnan(chart.xs.low)) ends = {{chart.xs.low, 0}, {chart.xs.high, 0}};
  GnuplotScript script{
      .commands =
          Multiplot(chart.panels.size(), 1, title) +
          (chart.periods ? PeriodTics(*chart.periods, chart.xs) : Set("xlabel", chart.x_name)) +
          Range('x', ends, false) +
          "set lmargin 16\nset rmargin 8\nset key below left Left reverse\n",
      .width = 1100,
      .height = std::max<size_t>(600, 280 * chart.panels.size())};
  for (const LineChart::Panel& panel : chart.panels) {
    std::vector<Point> all;
    Names plots;
    const size_t first_colour = script.files.size();
    for (const LineChart::Line& line : panel.lines) {
      const size_t before = all.size();
      for (const std::vector<Point>& stretch : line.stretches)
        std::ranges::copy(stretch, std::back_inserter(all));
      plots.push_back(fmt::format(
          "{} with linespoints pointtype 7 pointsize {} linewidth 1.6 linecolor rgb '{}' title {}",
          AddData(line.stretches, script), all.size() - before > 100 ? 0.2 : 0.6,
          Colour(first_colour + plots.size()), GnuplotString(line.label)));
    }
    if (plots.empty()) plots.push_back(AddData({}, script) + " notitle");
    script.commands += Set("ylabel", panel.column.name) + Range('y', all, false) +
                       fmt::format("plot {}\n", fmt::join(plots, ", "));
  }
  script.commands += "unset multiplot\n";
  return script;
}

GnuplotScript Draw(const DotChart& chart, Text title) {
  GnuplotScript script;
  script.commands =
      fmt::format("{}{}", kChartStyle, chart.is_logarithmic ? "set logscale xy\n" : "") +
      Set("title", title) + Set("xlabel", chart.x_name) + Set("ylabel", chart.column.name) +
      Range('x', chart.points, chart.is_logarithmic) +
      Range('y', chart.points, chart.is_logarithmic) +
      fmt::format("plot {} with points pointtype 7 pointsize 0.6 linecolor rgb '{}'\n",
                  AddData({chart.points}, script), Colour(0));
  return script;
}

GnuplotScript Draw(const Histogram& chart, Text title) {
  Labels labels;
  for (const double edge : chart.edges)
    labels.emplace_back(WithCommas(fmt::format("{:.12g}", edge)), labels.size());
  std::vector<Point> bins;
  for (const double height : chart.heights)
    bins.push_back({static_cast<double>(bins.size()) + 0.5, height});
  GnuplotScript script;
  script.commands =
      std::string(kChartStyle) + Set("title", title) +
      Set("xlabel", chart.x_name + ", from each mark up to the next") +
      Set("ylabel", chart.y_name) + Tics('x', labels) +
      fmt::format("set xtics rotate by -45\nset rmargin 13\nset boxwidth 0.92\nset xrange [0:{}]\n",
                  bins.size()) +
      Range('y', bins, false) +
      fmt::format("plot {} with boxes linecolor rgb '{}'\n", AddData({bins}, script), Colour(0));
  return script;
}

}  // namespace

GnuplotScript ScriptOf(const Chart& chart) {
  return std::visit([&](const auto& shape) { return Draw(shape, chart.title); }, chart.shape);
}

}  // namespace logmill
