#include "engine/aggregate/group_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>

#include "engine/aggregate/group_merger.h"

namespace logmill {
namespace {

constexpr size_t kKeysAtOnce = 256;
constexpr size_t kFewestSlots = 4 << 10;
constexpr size_t kMostSlots = 128 << 10;
constexpr size_t kFirstCompaction = 1 << 20;  // Records.
constexpr size_t kSmallestSpill = 1 << 20;    // Bytes.

[[gnu::flatten]] inline uint64_t Hash(Text key, uint64_t seed) {
  if (!FitsQuarters(key.size())) return XXH3_64bits_withSeed(key.data(), key.size(), seed);
  std::array<char, 64> spread;
  char* to = spread.data();
  ForEachQuarter(key.size(), [&](size_t at) {
    std::memcpy(to, key.data() + at, 16);
    to += 16;
  });
  return XXH3_64bits_withSeed(spread.data(), spread.size(), seed + key.size());
}

}  // namespace

GroupTable::GroupTable(StateShape shape, uint64_t seed)
    : shape_(std::move(shape)), seed_(seed), next_compaction_(kFirstCompaction) {
  index_.Reset(kFewestSlots);
}

void GroupTable::Locate(std::span<const Text> keys, char** states) {
  if (added_bytes_ >= kSmallestSpill && MemoryIsTight()) Spill();
  if (added_ >= next_compaction_) CompactIfRepetitive();
  for (size_t at = 0; at < keys.size(); at += kKeysAtOnce) {
    // A small index is left early, as a sparse one has fewer collisions to mispredict.
    const bool largest = index_.slots() == kMostSlots;
    if (indexed_ + kKeysAtOnce > index_.slots() / (largest ? 2 : 4)) {
      index_.Reset(std::min(8 * index_.slots(), kMostSlots));
      indexed_ = 0;
    }
    LocateSome(keys.subspan(at, std::min(kKeysAtOnce, keys.size() - at)), states + at);
  }
}

void GroupTable::LocateSome(std::span<const Text> keys, char** states) {
  std::array<uint64_t, kKeysAtOnce> hashes;
  for (size_t i = 0; i < keys.size(); ++i) {
    hashes[i] = Hash(keys[i], seed_);
    index_.PrefetchSlot(static_cast<uint32_t>(hashes[i]));
  }
  for (size_t i = 0; i < keys.size(); ++i) index_.PrefetchRecord(static_cast<uint32_t>(hashes[i]));

  const size_t state_size = shape_.size();
  size_t added = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    const auto add = [&] {
      ++added;
      added_bytes_ += Record::kHeaderSize + state_size + keys[i].size();
      return partitions_[PartitionOf(hashes[i])].Add(hashes[i], keys[i], state_size);
    };
    states[i] =
        index_.FindOrAdd(static_cast<uint32_t>(hashes[i]), keys[i], state_size, add).state();
  }
  indexed_ += added;
  added_ += added;
}

char* GroupTable::AddRankedValue(Text group, Text pair) {
  const uint64_t hash = Hash(group, seed_);
  added_bytes_ += Record::kHeaderSize + shape_.size() + pair.size();
  return partitions_[PartitionOf(hash)]
      .Add(hash, pair, shape_.size(), Record::kRankedValue)
      .state();
}

Partitions GroupTable::Finish() && {
  if (added_bytes_ >= kSmallestSpill ? !MemoryIsAmple() : MemoryIsTight()) Spill();
  partitions_.Absorb(std::move(spilled_));
  return std::move(partitions_);
}

void GroupTable::Spill() {
  partitions_.Spill();
  spilled_.Absorb(std::move(partitions_));
  index_.Reset(index_.slots());
  indexed_ = added_ = added_bytes_ = 0;
}

// Keeps memory in proportion to the groups, not to the input. One partition is a fair sample.
void GroupTable::CompactIfRepetitive() {
  GroupMerger merger(shape_);
  merger.Compact(partitions_[0]);
  const size_t groups = kPartitions * merger.Merge(partitions_[0]).size();
  if (3 * groups < added_) {
    for (Partition& partition : partitions_) merger.Compact(partition);
    added_ = groups;
  }
  next_compaction_ = std::max(2 * added_, kFirstCompaction);
  index_.Reset(index_.slots());
  indexed_ = 0;
}

}  // namespace logmill
