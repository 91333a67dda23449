#include "client/output/chart/period_scale.h"

#include <absl/time/civil_time.h>
#include <fmt/core.h>

#include <cmath>

#include "common/text.h"
#include "engine/expr/clock.h"
#include "proto/plan.pb.h"

namespace logmill {

double StartOfPeriod(Text label) {
  const bool is_week = Contains(label, "-W");
  const Text known = is_week ? label.substr(0, 4) : label;
  constexpr Text kJanuaryFirst = "0000-01-01";
  const Timestamp stamp = ReadTimestamp(fmt::format(
      "{}{}", known, kJanuaryFirst.substr(std::min(known.size(), kJanuaryFirst.size()))));
  if (stamp.kind < Timestamp::Kind::kLocal) return NAN;
  if (!is_week) return static_cast<double>(stamp.wall);
  // The first week is the one with January 4, and 1970 began on a Thursday.
  const int64_t fourth = stamp.wall / kSecondsPerDay + 3;
  const auto monday = static_cast<double>(fourth - (fourth + 3) % 7);
  return (monday + 7 * (ParseNumber<double>(label.substr(6)).value_or(NAN) - 1)) * kSecondsPerDay;
}

std::string PeriodScale::UnitOf(Text label) {
  if (Contains(label, ":")) return label.ends_with(":00") ? "hour" : "minute";
  if (Contains(label, "W")) return "week";
  const auto dashes = std::ranges::count(label, '-');
  return dashes == 0 ? "year" : dashes == 1 ? "month" : "day";
}

std::string PeriodScale::Label(double start) const {
  pb::JobOptions options;
  options.set_per(unit_);
  Arena arena;
  return std::string(Clock(options).PeriodLabel(static_cast<int64_t>(start), arena));
}

double PeriodScale::Shifted(double start, int periods) const {
  const Text unit = unit_;
  if (unit == "minute") return start + 60.0 * periods;
  if (unit == "hour") return start + 3600.0 * periods;
  if (unit == "day" || unit == "week")
    return start + (unit == "day" ? 1.0 : 7.0) * kSecondsPerDay * periods;
  constexpr absl::CivilSecond kEpoch;
  const absl::CivilMonth month(kEpoch + static_cast<int64_t>(start));
  const int64_t months = unit == "year" ? int64_t{12} * periods : periods;
  return static_cast<double>(absl::CivilSecond(month + months) - kEpoch);
}

}  // namespace logmill
