#pragma once

#include <span>

#include "engine/aggregate/key_sizes.h"
#include "engine/aggregate/record_index.h"
#include "engine/aggregate/state_shape.h"

namespace logmill {

// One thread's groups. Its index stays small enough for the cache: when that fills up, the table
// forgets it and starts another, and the keys that then repeat are merged later. So nothing is
// ever rehashed, and frequent keys are found fast however many rare ones there are.
class GroupTable {
 public:
  // The least that a table needs of its thread's workspace.
  static constexpr size_t kSmallestWorkspace = 256 << 10;

  // `sharers` is the number of tables that this thread fills at the same time.
  GroupTable(StateShape shape, uint64_t seed, size_t sharers = 1);

  // Sets `states[i]` to the state of a group with `keys[i]`. They last until the next call.
  // The keys are padded, and each adds `lines_each` to its group's count.
  void Locate(std::span<const Text> keys, char** states, uint64_t lines_each = 0);

  // Adds a number to the partition of its group, and returns its state.
  char* AddRankedValue(Text group, Text pair);

  // Adds its groups to those of other tables.
  void FinishInto(Partitions& all) &&;

 private:
  // The room in a partition's last page. All of them together fit the first-level cache, where the
  // partitions and their lists of pages would not.
  struct Tail {
    char* next = nullptr;
    char* end = nullptr;
  };

  Record Add(uint64_t hash, Text key, uint32_t mark);
  void Renew(size_t partition, size_t size);
  void CloseTails();
  void ResetIndex(size_t slots);
  void LocateSome(std::span<const Text> keys, char** states, uint64_t lines_each);
  template <typename Keys>
  void LocateAlike(const Text* keys, std::span<const uint8_t> picks, char** states,
                   uint64_t lines_each);
  void CompactIfRepetitive();
  void Spill();

  StateShape shape_;
  HashSecret secret_;
  Partitions partitions_;
  std::array<Tail, kPartitions> tails_;
  Partitions spilled_;
  RecordIndex index_;
  size_t most_slots_;
  size_t cached_slots_;
  size_t smallest_spill_;
  size_t indexed_ = 0;
  size_t located_ = 0;  // Since the index was new.
  size_t added_ = 0;    // Records in memory.
  size_t added_bytes_ = 0;
  size_t next_compaction_;
};

}  // namespace logmill
