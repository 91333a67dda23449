#include "client/relative_time.h"

#include <absl/time/clock.h>

#include "common/duration.h"
#include "engine/expr/clock.h"

namespace logmill {

std::string ResolveRelativeTime(const std::string& text, const std::string& zone) {
  const std::optional<int64_t> age = text == "now" ? 0 : ParseAge(text);
  const bool time_of_day = text.find(':') <= 2;
  if (!age && !time_of_day && text != "today" && text != "yesterday") return text;
  const absl::TimeZone here = zone.empty() ? absl::LocalTimeZone() : LoadZone(zone);
  if (age) return absl::FormatTime("%Y-%m-%d %H:%M:%S%Ez", absl::Now() - absl::Seconds(*age), here);
  return absl::FormatCivilTime(absl::ToCivilDay(absl::Now(), here) -
                               (text == "yesterday" ? 1 : 0)) +
         (time_of_day ? " " + text : "");
}

}  // namespace logmill
