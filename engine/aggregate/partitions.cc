#include "engine/aggregate/partitions.h"

namespace logmill {

void Partition::StartPage(size_t needed) {
  constexpr size_t kSmallestPage = 1 << 10;
  constexpr size_t kDoublings = 6;
  const size_t size = (kSmallestPage << std::min(pages_.size(), kDoublings)) - kPadding;
  pages_.emplace_back().Reserve(std::max(size, needed));
}

void Partition::Absorb(Partition&& other) {
  std::ranges::move(other.pages_, std::back_inserter(pages_));
  other.pages_.clear();
}

size_t Partition::size() const {
  size_t bytes = 0;
  for (const ByteBuffer& page : pages_) bytes += page.size();
  return bytes;
}

void Partition::ListRecords(size_t state_size, std::vector<Record>& records) {
  for (ByteBuffer& page : pages_) {
    size_t at = 0;
    while (at < page.size()) {
      // Each record's place depends on the one before, so nothing else would load ahead.
      __builtin_prefetch(page.data() + at + 1024);
      at += records.emplace_back(page.data() + at).bytes(state_size).size();
    }
    if (at != page.size()) FailOnCorruptData();
  }
}

void Partitions::Absorb(Partitions&& other) {
  for (size_t i = 0; i < kPartitions; ++i) (*this)[i].Absorb(std::move(other[i]));
}

}  // namespace logmill
