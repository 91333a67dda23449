#pragma once

#include <string>

#include "common/bytes.h"

namespace logmill {

// Seconds from 1970 to the start of a period such as "1995-W31". NaN for other text.
double StartOfPeriod(Text label);

// The periods of one length, which are known by their starts.
class PeriodScale {
 public:
  // `unit` is a value of --per.
  explicit PeriodScale(std::string unit) : unit_(std::move(unit)) {}

  // The longest unit that has a period with this label.
  static std::string UnitOf(Text label);

  [[nodiscard]] const std::string& unit() const { return unit_; }
  [[nodiscard]] std::string Label(double start) const;

  // The start of the period so many later, or earlier.
  [[nodiscard]] double Shifted(double start, int periods) const;
  // Roughly, since months and years differ.
  [[nodiscard]] double seconds() const { return Shifted(0, 1); }

 private:
  std::string unit_;
};

}  // namespace logmill
