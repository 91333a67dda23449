#include "engine/aggregate/partitions.h"

namespace logmill {

void Partition::StartPage(size_t needed) {
  constexpr size_t kSmallestPage = 1 << 10;
  constexpr size_t kDoublings = 5;
  size_t resident = 0;
  while (resident < std::min(pages_.size(), kDoublings) && !pages_.rbegin()[resident].spilled())
    ++resident;
  ByteBuffer bytes;
  bytes.Reserve(std::max((kSmallestPage << resident) - kPadding, needed));
  pages_.emplace_back(std::move(bytes));
}

Partition Partition::TakeLastPage() {
  Partition last;
  last.AddPage(std::move(pages_.back()));
  pages_.pop_back();
  return last;
}

// Small pages are joined first, to be written at once.
void Partition::Spill() {
  constexpr size_t kLargestWrite = 128 << 10;
  const auto resident = std::ranges::stable_partition(pages_, &Page::spilled);
  std::vector<Page> pending(std::make_move_iterator(resident.begin()),
                            std::make_move_iterator(resident.end()));
  pages_.erase(resident.begin(), resident.end());
  while (!pending.empty()) {
    ByteBuffer joined;
    for (; !pending.empty() && joined.size() < kLargestWrite; pending.pop_back())
      joined.Append(pending.back().resident().text());
    SpillInto(pages_, std::move(joined));
  }
  pages_.shrink_to_fit();
}

void Partition::Load() {
  for (Page& page : pages_) page.Load();
}

bool Partition::has_spilled() const { return std::ranges::any_of(pages_, &Page::spilled); }

void Partition::Absorb(Partition&& other) {
  std::ranges::move(other.pages_, std::back_inserter(pages_));
  other.pages_.clear();
}

size_t Partition::size() const {
  size_t bytes = 0;
  for (const Page& page : pages_) bytes += page.size();
  return bytes;
}

void Partitions::Spill() {
  for (Partition& partition : *this) partition.Spill();
}

void Partitions::Absorb(Partitions&& other) {
  for (size_t i = 0; i < kPartitions; ++i) (*this)[i].Absorb(std::move(other[i]));
}

}  // namespace logmill
