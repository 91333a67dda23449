#pragma once

#include <vector>

#include "common/bytes.h"

namespace logmill {

// The layout of a group's partial state: a count of lines, then slots. All zero is the state of no
// lines, and states merge in any order to the same bytes.
class StateShape {
 public:
  enum class Slot {
    kCounter,   // uint64_t
    kSum,       // Int128
    kGreatest,  // Uint128
  };

  // Returns the slot's offset.
  size_t Add(Slot slot) {
    slots_.emplace_back(slot, size_);
    return std::exchange(size_, size_ + (slot == Slot::kCounter ? 8 : 16));
  }

  [[nodiscard]] size_t size() const { return size_; }

  static void Count(char* slot, uint64_t more) { Store(slot, Load<uint64_t>(slot) + more); }
  static void Raise(char* slot, Uint128 value) {
    Store(slot, std::max(Load<Uint128>(slot), value));
  }
  static void Sum(char* slot, Int128 more) {
    if (__builtin_add_overflow(Load<Int128>(slot), more, &more)) FailOnOverflow();
    Store(slot, more);
  }

  void Merge(char* into, const char* from) const {
    Count(into, Load<uint64_t>(from));
    for (const auto& [slot, at] : slots_) {
      if (slot == Slot::kCounter) Count(into + at, Load<uint64_t>(from + at));
      if (slot == Slot::kSum) Sum(into + at, Load<Int128>(from + at));
      if (slot == Slot::kGreatest) Raise(into + at, Load<Uint128>(from + at));
    }
  }

 private:
  [[noreturn]] static void FailOnOverflow();

  std::vector<std::pair<Slot, size_t>> slots_;
  size_t size_ = 8;
};

}  // namespace logmill
