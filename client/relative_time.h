#pragma once

#include <string>

namespace logmill {

// Turns "today", "yesterday", "14:05" or an age such as "2h" into a whole time, so that all workers
// agree on it. Days are those of `zone`, or if that is empty, of this machine. Other text stays as
// it is.
std::string ResolveRelativeTime(const std::string& text, const std::string& zone);

}  // namespace logmill
