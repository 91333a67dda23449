#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/bytes.h"

namespace logmill {

// Reads "90s", "15m", "2h", "30d" or "1w" as seconds.
std::optional<int64_t> ParseAge(Text text);

// In the largest of those units that fits at least once.
std::string AgeText(int64_t seconds);

int64_t UnixSeconds();

}  // namespace logmill
