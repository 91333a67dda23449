#pragma once

#include <span>

#include "engine/aggregate/record_index.h"
#include "engine/aggregate/state_shape.h"

namespace logmill {

// One thread's groups. Its index stays small enough for the cache: when that fills up, the table
// forgets it and starts another, and the keys that then repeat are merged later. So nothing is
// ever rehashed, and frequent keys are found fast however many rare ones there are.
class GroupTable {
 public:
  GroupTable(StateShape shape, uint64_t seed);

  // Sets `states[i]` to the state of a group with `keys[i]`. They last until the next call.
  void Locate(std::span<const Text> keys, char** states);

  // Adds a number to the partition of its group, and returns its state.
  char* AddRankedValue(Text group, Text pair);

  Partitions Finish() &&;

 private:
  void LocateSome(std::span<const Text> keys, char** states);
  void CompactIfRepetitive();
  void Spill();

  StateShape shape_;
  uint64_t seed_;
  Partitions partitions_;
  Partitions spilled_;
  RecordIndex index_;
  size_t indexed_ = 0;
  size_t added_ = 0;  // Records in memory.
  size_t added_bytes_ = 0;
  size_t next_compaction_;
};

}  // namespace logmill
