#pragma once

#include <cstdio>
#include <cstdlib>
#include <source_location>

namespace logmill {

// Stops the process if `holds` is false, also in a release: going on could damage stored data.
// It is for logmill's own mistakes. Bad input, from a user or a peer, must throw an Error instead.
inline void Invariant(bool holds, const char* claim,
                      std::source_location place = std::source_location::current()) {
  if (holds) [[likely]]
    return;
  std::fprintf(stderr, "logmill has a bug: %s:%u: it is not true that %s\n", place.file_name(),
               place.line(), claim);
  std::abort();
}

}  // namespace logmill
