#pragma once

#include <vector>

#include "engine/aggregate/partitions.h"

namespace logmill {

// Finds records by key, with open addressing. It never grows: its owner keeps it under half full.
class RecordIndex {
 public:
  // Forgets all records. `slots` is a power of two.
  void Reset(size_t slots) {
    slots_.assign(slots, 0);
    mask_ = slots - 1;
  }

  [[nodiscard]] size_t slots() const { return slots_.size(); }

  // If it were not inlined, GCC would take it for a call without effect, and drop it.
  [[gnu::always_inline]] void PrefetchSlot(uint32_t hash) const {
    __builtin_prefetch(&slots_[hash & mask_]);
  }

  // The record that a key with this hash most likely has, which may be null. It does not look at
  // it, but prefetches its first `size` bytes.
  [[nodiscard]] Record Guess(uint32_t hash, size_t size) const {
    size_t at = hash & mask_;
    while (static_cast<uint16_t>(slots_[at]) != hash >> 16 && slots_[at] != 0) [[unlikely]]
      at = (at + 1) & mask_;
    __builtin_prefetch(RecordIn(slots_[at]).address());
    __builtin_prefetch(RecordIn(slots_[at] + ((size - 1) << 16)).address());
    return RecordIn(slots_[at]);
  }

  // Returns the record with this key, or else indexes and returns `add()`. `Keys` is a class of
  // key_sizes.h.
  template <typename Keys, typename Add>
  [[gnu::always_inline]] Record FindOrAdd(uint32_t hash, Text key, size_t state_size, Add add) {
    const uint64_t tag = hash >> 16;
    for (size_t at = hash & mask_;; at = (at + 1) & mask_) {
      const uint64_t slot = slots_[at];
      if (slot == 0) {
        const Record record = add();
        slots_[at] = reinterpret_cast<uint64_t>(record.address()) << 16 | tag;
        return record;
      }
      if ((slot & 0xFFFF) == tag && Keys::Equal(key, RecordIn(slot).key(state_size)))
        return RecordIn(slot);
    }
  }

 private:
  // A slot is a 48-bit address, and 16 bits of the hash that spare most comparisons of keys.
  static Record RecordIn(uint64_t slot) {
    return Record(reinterpret_cast<char*>(slot >> 16));  // NOLINT(performance-no-int-to-ptr)
  }

  std::vector<uint64_t> slots_;
  size_t mask_ = 0;
};

}  // namespace logmill
