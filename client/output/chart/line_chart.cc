#include "client/output/chart/line_chart.h"

#include <fmt/core.h>

#include <set>

#include "client/output/chart/result_shape.h"
#include "common/text.h"
#include "engine/format/parser.h"
#include "engine/rows/merge_runs.h"
#include "engine/rows/row_spool.h"

namespace logmill {
namespace {

constexpr size_t kMostLines = 8;

using Cells = std::span<const Text>;

// Cells as one text, which is equal only for equal cells.
std::string Packed(Cells cells) {
  std::string packed;
  for (const Text cell : cells) {
    const uint64_t size = cell.size();
    packed.append(reinterpret_cast<const char*>(&size), sizeof size).append(cell);
  }
  return packed;
}

void Unpack(Text packed, std::vector<Text>& cells) {
  while (!packed.empty()) {
    cells.push_back(packed.substr(sizeof(uint64_t), Load<uint64_t>(packed.data())));
    packed.remove_prefix(sizeof(uint64_t) + cells.back().size());
  }
}

// Shows what was added to the spool, with equal keys together.
void ForEachSpooled(RowSpool spool, ThreadPool& pool,
                    const std::function<void(Text key, Text rest)>& visit) {
  const auto take = [&](std::span<const Text> rows, Text /*rendered*/) {
    for (Text row : rows) {
      const Text key = TakeWithLength(row);
      visit(key, row);
    }
    return true;
  };
  MergeRuns(std::move(spool).Finish(pool), {.render = nullptr, .take = take}, pool);
}

struct LargestKeys {
  Names packed;
  uint64_t among = 0;
};

// The keys beside the period that have the largest totals, or for such as a mean the highest peaks.
// There may be millions of keys, so their values are sorted together and not kept in a table.
LargestKeys FindLargestKeys(const Result& result, const ResultShape& shape) {
  RowSpool by_key;
  result.Visit([&](Cells cells) {
    const double size = std::fmax(std::abs(NumberIn(cells[shape.values[0]])), 0);
    by_key.Add(Packed(cells.subspan(1, shape.keys - 1)),
               {reinterpret_cast<const char*>(&size), sizeof size});
    return true;
  });
  const bool by_total = shape.columns[shape.values[0]].is_zero_without_lines;
  LargestKeys keys;
  std::set<std::pair<double, std::string>> largest;  // By their negated sizes.
  std::optional<std::pair<double, std::string>> current;
  const auto close_current = [&] {
    if (current) largest.insert(*current);
    if (largest.size() > kMostLines) largest.erase(std::prev(largest.end()));
  };
  ForEachSpooled(std::move(by_key), result.pool(), [&](Text key, Text size) {
    if (!current || current->second != key) {
      close_current();
      current.emplace(0, key);
      ++keys.among;
    }
    const auto negated = -Load<double>(size.data());
    current->first = by_total ? current->first + negated : std::min(current->first, negated);
  });
  close_current();
  for (const auto& [total, key] : largest) keys.packed.push_back(key);
  return keys;
}

// Periods come in the order of time, even if --sort has mixed them.
void ForEachRowInOrder(const Result& result, const ResultShape& shape,
                       const std::function<void(double, Cells)>& visit) {
  const pb::RowLayout::Order& order = result.job().layout().order(0);
  if (!shape.has_period || (order.column() == 0 && !order.descending()))
    return shape.ForEachPlacedRow(result, visit);
  RowSpool by_period;
  result.Visit([&](Cells cells) {
    by_period.Add(cells[0], Packed(cells));
    return true;
  });
  std::vector<Text> cells;
  ForEachSpooled(std::move(by_period), result.pool(), [&](Text period, Text packed) {
    cells.clear();
    Unpack(packed, cells);
    visit(StartOfPeriod(period), cells);
  });
}

// Makes one line of a chart. Where periods have no row, it falls to zero, or else breaks off.
class LineMaker {
 public:
  LineMaker(const LineChart& chart, bool falls_to_zero)
      : periods_(chart.periods),
        xs_(chart.xs),
        falls_to_zero_(falls_to_zero),
        thinner_(chart.xs),
        next_(chart.xs.low) {}

  void Add(Point point) {
    if (std::isnan(point.x + point.y)) return;
    if (periods_ && falls_to_zero_) {
      AddZerosUpTo(periods_->Shifted(point.x, -1));
      next_ = periods_->Shifted(point.x, 1);
    }
    thinner_.Add(point);
  }

  [[nodiscard]] bool is_thinned() const { return thinner_.is_thinned(); }

  std::vector<std::vector<Point>> Finish() {
    if (periods_ && falls_to_zero_) AddZerosUpTo(xs_.high);
    const double column = (xs_.high - xs_.low) / LineThinner::kColumns;
    const auto is_gap = [&](double from, double to) {
      return periods_ && !falls_to_zero_ && to > periods_->Shifted(from, 1) && to - from > column;
    };
    std::vector<std::vector<Point>> stretches;
    for (const Point point : thinner_.FromLeftToRight()) {
      if (stretches.empty() || is_gap(stretches.back().back().x, point.x)) stretches.emplace_back();
      stretches.back().push_back(point);
    }
    return stretches;
  }

 private:
  void AddZerosUpTo(double last) {
    if (next_ <= last) thinner_.Add({next_, 0});
    if (next_ < last) thinner_.Add({last, 0});
  }

  std::optional<PeriodScale> periods_;
  Interval xs_;
  bool falls_to_zero_;
  LineThinner thinner_;
  double next_;  // The period after the last one that had a value.
};

LineChart EmptyChart(const Result& result, const ResultShape& shape) {
  LineChart chart;
  chart.x_name = shape.PlaceName();
  // A job that reads another's periods has no --per of its own.
  std::string unit = result.job().options().per();
  const bool infers_unit = shape.has_period && unit.empty();
  shape.ForEachPlacedRow(result, [&](double x, Cells cells) {
    chart.xs.Include(x);
    if (infers_unit && unit != "minute" && !std::isnan(x)) unit = PeriodScale::UnitOf(cells[0]);
  });
  if (!unit.empty()) chart.periods.emplace(unit);
  return chart;
}

}  // namespace

Chart MakeLineChart(const Result& result) {
  const ResultShape shape(result.job());
  const bool by_key = shape.has_period && shape.keys > 1;
  const LargestKeys keys = by_key ? FindLargestKeys(result, shape) : LargestKeys{{""}, 1};
  const auto columns = std::span(shape.values).first(by_key ? 1 : shape.values.size());
  LineChart chart = EmptyChart(result, shape);

  // A key that --top has left out of a period may well have had lines in it.
  const bool has_all_keys = !by_key || !result.job().options().has_top();
  std::vector<std::vector<LineMaker>> makers;
  for (const size_t column : columns) {
    makers.emplace_back(
        keys.packed.size(),
        LineMaker(chart, shape.columns[column].is_zero_without_lines && has_all_keys));
  }
  Coverage coverage;
  ForEachRowInOrder(result, shape, [&](double x, Cells cells) {
    coverage.Count(!std::isnan(x));
    const std::optional<size_t> line =
        by_key ? IndexOf(keys.packed, Packed(cells.subspan(1, shape.keys - 1))) : 0;
    for (size_t i = 0; line && i < columns.size(); ++i)
      makers[i][*line].Add({x, NumberIn(cells[columns[i]])});
  });

  for (size_t i = 0; i < columns.size(); ++i) {
    chart.panels.push_back({shape.columns[columns[i]], {}});
    for (size_t line = 0; line < keys.packed.size(); ++line) {
      std::vector<Text> cells = {""};  // The period's place.
      Unpack(keys.packed[line], cells);
      chart.panels[i].lines.push_back(
          {by_key ? shape.Label(cells, 1) : "", makers[i][line].Finish()});
      chart.is_thinned |= makers[i][line].is_thinned();
    }
  }
  std::string title = shape.Title(columns.size()) + coverage.Note(result);
  if (keys.among > keys.packed.size())
    title += fmt::format(" (the {} largest of {})", keys.packed.size(), WithCommas(keys.among));
  return {title, std::move(chart)};
}

}  // namespace logmill
