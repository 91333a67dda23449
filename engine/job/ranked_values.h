#pragma once

#include <span>

#include "engine/aggregate/aggregates.h"
#include "engine/aggregate/partitions.h"

namespace logmill {

// The numbers of each group in one portion, from which its percentiles are picked.
class RankedValues {
 public:
  // Both must outlast it. `overflow` holds those that did not fit in memory, if any did not.
  RankedValues(std::span<const Record> records, const Partition& overflow, size_t state_size);

  // By nearest rank. Nothing if the group has no numbers.
  [[nodiscard]] std::optional<Decimal> Percentile(Text group, const Aggregate& aggregate) const;

 private:
  struct Entry {
    std::pair<Text, size_t> owner;  // A group and one of its value sets.
    Decimal number;
    uint64_t count;
  };

  [[nodiscard]] Entry Read(Record record) const;
  [[nodiscard]] std::optional<Decimal> PercentileOnDisk(std::pair<Text, size_t> owner,
                                                        Decimal percent) const;

  const Partition& overflow_;
  size_t state_size_;
  std::vector<Entry> sorted_;
};

}  // namespace logmill
