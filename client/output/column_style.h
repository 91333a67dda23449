// How the cells of a result are shown to people, in pages and charts.
#pragma once

#include <string>
#include <vector>

#include "common/bytes.h"
#include "proto/plan.pb.h"

namespace logmill {

struct ColumnStyle {
  enum class Kind { kText, kWeekday, kNumber, kBytes, kFraction };

  // What a person reads: "/café" for "/caf%C3%A9", "Tue", "9,126", "1.5 MB" or "0.250".
  [[nodiscard]] std::string Show(Text cell) const;

  std::string name;
  Kind kind = Kind::kText;
  bool is_key = true;
  bool is_numeric = false;
  bool is_zero_without_lines = false;  // As a count is. A mean has no value then.
  bool is_summable = false;  // The values of several rows add up to that of their lines together.
};

std::vector<ColumnStyle> ColumnStyles(const pb::Job& job);

}  // namespace logmill
