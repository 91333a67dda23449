#include "engine/aggregate/group_table.h"

#include <array>
#include <bit>
#include <numeric>

#include "engine/aggregate/group_merger.h"

namespace logmill {
namespace {

constexpr size_t kKeysAtOnce = 256;
constexpr auto kEveryKey = [] {
  std::array<uint8_t, kKeysAtOnce> picks{};
  std::iota(picks.begin(), picks.end(), 0);
  return picks;
}();
constexpr size_t kFewestSlots = 4 << 10;
constexpr size_t kCachedSlots = 128 << 10;  // These fit a core's own cache.
constexpr size_t kMostSlots = 1 << 20;
constexpr size_t kFirstCompaction = 1 << 20;  // Records.
constexpr size_t kSmallestSpill = 1 << 20;    // Bytes.

}  // namespace

GroupTable::GroupTable(StateShape shape, uint64_t seed, size_t sharers)
    : shape_(std::move(shape)),
      secret_(seed),
      most_slots_(std::clamp(std::bit_floor(WorkspaceLimit() / sharers / 32), 4 * kFewestSlots,
                             kMostSlots)),
      cached_slots_(std::min(most_slots_, kCachedSlots)),
      smallest_spill_(std::clamp(WorkspaceLimit() / sharers, kSmallestWorkspace, kSmallestSpill)),
      next_compaction_(kFirstCompaction) {
  index_.Reset(kFewestSlots);
}

void GroupTable::ResetIndex(size_t slots) {
  index_.Reset(slots);
  indexed_ = located_ = 0;
}

void GroupTable::Locate(std::span<const Text> keys, char** states, uint64_t lines_each) {
  if (added_bytes_ >= smallest_spill_ && MemoryIsTight()) Spill();
  if (added_ >= next_compaction_) CompactIfRepetitive();
  for (size_t at = 0; at < keys.size(); at += kKeysAtOnce) {
    // A small index is left early, as a sparse one has fewer collisions to mispredict.
    if (indexed_ + kKeysAtOnce > index_.slots() / (index_.slots() < cached_slots_ ? 4 : 2)) {
      // One beyond the cache pays only if most keys are ones that it would remember.
      const bool repetitive = located_ > 3 * indexed_ && index_.slots() >= cached_slots_;
      ResetIndex(std::min(8 * index_.slots(), repetitive ? most_slots_ : cached_slots_));
    }
    LocateSome(keys.subspan(at, std::min(kKeysAtOnce, keys.size() - at)), states + at, lines_each);
  }
}

[[gnu::always_inline]] inline Record GroupTable::Add(uint64_t hash, Text key, uint32_t mark) {
  const size_t size = Record::kHeaderSize + shape_.size() + key.size();
  Tail& tail = tails_[PartitionOf(hash)];
  if (size > static_cast<size_t>(tail.end - tail.next)) [[unlikely]]
    Renew(PartitionOf(hash), size);
  char* at = std::exchange(tail.next, tail.next + size);
  // The hardware cannot follow writes to this many pages at once.
  __builtin_prefetch(at + size + 64, 1);
  return {at, hash, key, shape_.size(), mark};
}

// With a `size` of 0, only tells the page how full it is.
void GroupTable::Renew(size_t partition, size_t size) {
  Tail& tail = tails_[partition];
  if (tail.next != nullptr) partitions_[partition].PageWithRoom(0).EndAt(tail.next);
  tail = {};
  if (size == 0) return;
  ByteBuffer& page = partitions_[partition].PageWithRoom(size);
  tail = {page.Reserve(0), page.Reserve(0) + page.room()};
  added_bytes_ += page.room();
}

void GroupTable::CloseTails() {
  for (size_t partition = 0; partition < kPartitions; ++partition) Renew(partition, 0);
}

void GroupTable::LocateSome(std::span<const Text> keys, char** states, uint64_t lines_each) {
  if (std::ranges::all_of(keys, [](Text key) { return key.size() <= ShortKeys::kLongest; }))
    return LocateAlike<ShortKeys>(keys.data(), std::span(kEveryKey).first(keys.size()), states,
                                  lines_each);

  std::array<std::array<uint8_t, kKeysAtOnce>, kSizeClasses> picks;
  uint64_t counts = 0;  // Sixteen bits for each class, so that they stay in a register.
  for (size_t i = 0; i < keys.size(); ++i) {
    const size_t size_class = SizeClassOf(keys[i]);
    picks[size_class][counts >> 16 * size_class & 0xFFFF] = static_cast<uint8_t>(i);
    counts += uint64_t{1} << 16 * size_class;
  }
  for (size_t size_class = 0; counts != 0; ++size_class, counts >>= 16) {
    WithSizeClass(size_class, [&]<typename Keys>(Keys) {
      LocateAlike<Keys>(keys.data(), {picks[size_class].data(), counts & 0xFFFF}, states,
                        lines_each);
    });
  }
}

template <typename Keys>
[[gnu::noinline]] void GroupTable::LocateAlike(const Text* keys, std::span<const uint8_t> picks,
                                               char** states, uint64_t lines_each) {
  std::array<uint64_t, kKeysAtOnce> hashes;
  for (size_t i = 0; i < picks.size(); ++i) {
    hashes[i] = Keys::Hash(keys[picks[i]], secret_);
    index_.PrefetchSlot(static_cast<uint32_t>(hashes[i]));
  }

  const size_t state_size = shape_.size();
  // Each loop asks for the memory that the next one reads.
  std::array<char*, kKeysAtOnce> guesses;
  const size_t usual_size = Record::kHeaderSize + state_size + Keys::kUsual;
  for (size_t i = 0; i < picks.size(); ++i)
    guesses[i] = index_.Guess(static_cast<uint32_t>(hashes[i]), usual_size).address();

  size_t added = 0;
  for (size_t i = 0; i < picks.size(); ++i) {
    const Text key = keys[picks[i]];
    Record record(guesses[i]);
    if (guesses[i] == nullptr || !Keys::Equal(key, record.key(state_size))) [[unlikely]] {
      record = index_.FindOrAdd<Keys>(static_cast<uint32_t>(hashes[i]), key, state_size, [&] {
        ++added;
        return Add(hashes[i], key, 0);
      });
    }
    StateShape::Count(states[picks[i]] = record.state(), lines_each);
  }
  located_ += picks.size();
  indexed_ += added;
  added_ += added;
}

char* GroupTable::AddRankedValue(Text group, Text pair) {
  return Add(AnyKeys::Hash(group, secret_), pair, Record::kRankedValue).state();
}

void GroupTable::FinishInto(Partitions& all) && {
  CloseTails();
  all.Absorb(std::move(spilled_));
  all.Absorb(std::move(partitions_));
  if (added_bytes_ >= smallest_spill_ ? !MemoryIsAmple() : MemoryIsTight()) all.Spill();
}

void GroupTable::Spill() {
  CloseTails();
  spilled_.Absorb(std::move(partitions_));
  spilled_.Spill();
  ResetIndex(index_.slots());
  added_ = added_bytes_ = 0;
}

// Keeps memory in proportion to the groups, not to the input. One partition is a fair sample.
void GroupTable::CompactIfRepetitive() {
  CloseTails();
  GroupMerger merger(shape_);
  merger.Compact(partitions_[0]);
  const size_t groups = kPartitions * merger.Merge(partitions_[0]).size();
  if (3 * groups < added_) {
    for (Partition& partition : partitions_) merger.Compact(partition);
    added_ = groups;
  }
  next_compaction_ = std::max(2 * added_, kFirstCompaction);
  ResetIndex(index_.slots());
}

}  // namespace logmill
