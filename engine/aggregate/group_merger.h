#pragma once

#include <span>

#include "engine/aggregate/record_index.h"
#include "engine/aggregate/state_shape.h"

namespace logmill {

// Merges the records of one partition after another. One for each thread.
class GroupMerger {
 public:
  explicit GroupMerger(StateShape shape) : shape_(std::move(shape)) {}

  // Merges each key's states into its first record, and lists those until the next call.
  // The partition is in memory. Afterwards only the listed records of it mean anything.
  std::span<const Record> Merge(Partition& partition);

  // Leaves one record for each key.
  void Compact(Partition& partition);

 private:
  StateShape shape_;
  RecordIndex index_;
  std::vector<Record> records_;
};

}  // namespace logmill
