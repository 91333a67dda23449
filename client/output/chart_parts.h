#pragma once

#include <cmath>
#include <span>

#include "client/output/thinning.h"
#include "engine/format/parser.h"
#include "proto/plan.pb.h"

// What the kinds of chart share.
namespace logmill {

// The roles of a result's columns.
struct ResultShape {
  explicit ResultShape(const pb::Job& job);

  // The row's keys from `first` on, short enough for a label.
  [[nodiscard]] std::string Label(std::span<const Text> cells, size_t first = 0) const;
  [[nodiscard]] std::string KeyNames(size_t first = 0) const;

  Names names;
  size_t keys;
  bool has_period;
  bool has_numeric_key;        // And no other.
  std::vector<size_t> values;  // The first few aggregates that are numbers.
};

// NaN for a missing value.
double NumberIn(Text cell);

// Seconds from 1970 to the start of a period such as "1995-W31". NaN for other text.
double StartOf(Text period);

// For `plot '-'`. The line breaks where x jumps by more than `widest_step`.
std::string InlineData(std::span<const Point> points, double widest_step = HUGE_VAL);

// `set xtics` with these labels, or `set ytics`.
std::string Tics(char axis, const std::vector<std::pair<std::string, double>>& labels);

// A range that holds these values with some room, even if there is only one or none.
std::string Range(char axis, std::span<const Point> points, bool logarithmic);

Text Colour(size_t series);

// The settings that all charts start from.
extern const Text kChartStyle;

}  // namespace logmill
