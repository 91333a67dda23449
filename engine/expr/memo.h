#pragma once

#include <string>
#include <vector>

#include "common/checksum.h"
#include "common/memory.h"

namespace logmill {

// A thread has room for only so many memos, and a filter may have thousands of patterns. Returns
// null if there is none left.
inline std::shared_ptr<void> TakePlaceForMemo() {
  constexpr size_t kUsualSize = 512 << 10;
  constexpr size_t kMost = 64;
  thread_local const auto kPlaces = std::make_shared<char>();
  const auto taken = static_cast<size_t>(kPlaces.use_count() - 1);
  return taken < std::min(WorkspaceLimit() / kUsualSize, kMost) ? kPlaces : nullptr;
}

// Remembers what a slow function made of recent values. Logs repeat their agents and URLs, and
// looking one up costs a fraction of a regular expression's search. One thread uses it.
template <typename Result>
class Memo {
 public:
  // The result lasts until the next call.
  template <typename Compute>
  const Result& Of(Text text, Compute compute) {
    if (!std::exchange(has_begun_, true) && (place_ = TakePlaceForMemo()))
      entries_.resize(kEntries);
    if (entries_.empty() || text.empty() || text.size() > kLongestKept)
      return unkept_ = compute(text);
    Entry& entry = entries_[Checksum(text) % kEntries];
    if (entry.text != text) {
      entry.text = text;
      entry.result = compute(text);
    }
    return entry.result;
  }

 private:
  static constexpr size_t kEntries = 4096;
  static constexpr size_t kLongestKept = 400;

  struct Entry {
    std::string text;
    Result result{};
  };

  bool has_begun_ = false;
  std::shared_ptr<void> place_;
  std::vector<Entry> entries_;
  Result unkept_{};
};

}  // namespace logmill
