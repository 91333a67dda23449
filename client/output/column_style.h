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
  bool adds_up = false;  // Then a period without lines has zero, and otherwise it has no value.
};

std::vector<ColumnStyle> ColumnStyles(const pb::Job& job);

}  // namespace logmill
