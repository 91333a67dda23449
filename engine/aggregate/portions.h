#pragma once

#include <functional>

#include "engine/aggregate/partitions.h"

namespace logmill {

// Calls `visit` with parts of a partition that are in memory and small enough to merge there. All
// records of one key are in the same part.
//
// The ranked values of one group may be too many even for that, and cannot be parted. They are then
// left on disk, in `overflow`.
void ForEachPortion(
    Partition partition, size_t state_size,
    const std::function<void(Partition& portion, const Partition& overflow)>& visit);

}  // namespace logmill
