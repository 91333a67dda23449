#pragma once

#include "master/saved_state.h"

namespace logmill {

// How much the master keeps of the submissions that have ended.
struct Retention {
  int64_t seconds;
  uint64_t bytes;
};

// Removes some of the submissions that are too old, or that no longer fit, the oldest first. It
// does little at a time, so call it often. Those that a client is reading stay, and so does the
// newest one until it is too old.
void RemoveOldResults(Retention retention, SavedState& state, ResultStore& results);

}  // namespace logmill
