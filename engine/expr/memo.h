#pragma once

#include <string>
#include <vector>

#include "common/checksum.h"

namespace logmill {

// Remembers what a slow function made of recent values. Logs repeat their agents and URLs, and
// looking one up costs a fraction of a regular expression's search. One thread uses it.
template <typename Result>
class Memo {
 public:
  // The result lasts until the next call.
  template <typename Compute>
  const Result& Of(Text text, Compute compute) {
    if (entries_.empty()) entries_.resize(kEntries);
    if (text.empty() || text.size() > kLongestKept) return unkept_ = compute(text);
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

  std::vector<Entry> entries_;
  Result unkept_{};
};

}  // namespace logmill
