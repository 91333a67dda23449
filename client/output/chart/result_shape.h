#pragma once

#include "client/output/column_style.h"
#include "client/output/result_writer.h"

namespace logmill {

// The roles that a result's columns have in a chart.
struct ResultShape {
  explicit ResultShape(const pb::Job& job);

  // The row's keys from `first` on, readable and short enough for a label.
  [[nodiscard]] std::string Label(std::span<const Text> cells, size_t first = 0) const;
  // Such as "hits, bytes by url", for the first so many of `values`.
  [[nodiscard]] std::string Title(size_t count) const;

  // Calls `visit` with each row, and where it stands from left to right: at its period, its numeric
  // key, or its rank.
  void ForEachPlacedRow(const Result& result,
                        const std::function<void(double, std::span<const Text>)>& visit) const;
  [[nodiscard]] std::string PlaceName() const;

  std::vector<ColumnStyle> columns;
  size_t keys;
  bool has_period;
  bool has_numeric_key;        // And no other.
  bool is_ranking;             // Its rows are sorted by an aggregate.
  std::vector<size_t> values;  // The first few aggregates that are numbers.
};

// Counts the rows that a chart is shown, so that its title can say which it lacks.
class Coverage {
 public:
  void Count(bool is_drawn) { ++(is_drawn ? drawn_ : left_out_); }

  // Such as ": 25 of 1,372 rows". Empty if the chart has all of the result.
  [[nodiscard]] std::string Note(const Result& result, Text lacking = "a number") const;

 private:
  uint64_t drawn_ = 0;
  uint64_t left_out_ = 0;
};

// NaN for a missing value.
double NumberIn(Text cell);

}  // namespace logmill
