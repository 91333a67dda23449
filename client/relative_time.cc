#include "client/relative_time.h"

#include <absl/time/clock.h>

#include "common/duration.h"
#include "engine/expr/clock.h"

namespace logmill {

std::string ResolveRelativeTime(const std::string& text, const std::string& zone) {
  const std::optional<int64_t> age = text == "now" ? 0 : ParseAge(text);
  if (!age && text != "today" && text != "yesterday") return text;
  const absl::TimeZone here = zone.empty() ? absl::LocalTimeZone() : LoadZone(zone);
  if (age) return absl::FormatTime("%Y-%m-%d %H:%M:%S%Ez", absl::Now() - absl::Seconds(*age), here);
  return absl::FormatCivilTime(absl::ToCivilDay(absl::Now(), here) - (text == "today" ? 0 : 1));
}

}  // namespace logmill
