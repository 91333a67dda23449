#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/bytes.h"

namespace logmill {

inline constexpr int64_t kSecondsPerDay = 86'400;

struct Timestamp {
  enum class Kind : uint8_t {
    kUnreadable,
    kAmbiguous,  // As in 03/04/2026.
    kLocal,      // It does not say in which zone.
    kZoned,
  };

  int64_t wall = 0;    // The clock as written, in seconds since its own 1970-01-01 00:00.
  int32_t offset = 0;  // Seconds east of UTC.
  Kind kind = Kind::kUnreadable;
};

// Reads the usual spellings of a time, or if `format` is not empty, what it describes. That is
// strptime's notation, with %f for a fraction of a second. Fractions are dropped.
Timestamp ReadTimestamp(Text text, const std::string& format = "");

// Reads "Z", "UTC", "+08", "+0800" or "+08:00".
std::optional<int32_t> ReadOffset(Text text);

}  // namespace logmill
