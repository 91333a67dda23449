#pragma once

#include "engine/aggregate/partitions.h"
#include "engine/expr/query.h"
#include "engine/rows/row_codec.h"
#include "engine/rows/row_sorter.h"
#include "engine/rows/run.h"

namespace logmill {

// Turns merged groups into rows. One for each thread.
class RowMaker {
 public:
  explicit RowMaker(const Query& query);

  // `records` are all of one partition, with one record for each group.
  RowBlocks SortedRows(std::span<const Record> records);

 private:
  using RankedKey = std::pair<Text, size_t>;  // A group and one of its value sets.

  void GatherRankedValues(std::span<const Record> records);
  [[nodiscard]] std::span<const RankedValue> RankedValuesOf(const RankedKey& key) const;
  Cell ResultCell(const Aggregate& aggregate, Text group, const char* state);

  const Aggregates& aggregates_;
  const size_t state_size_;
  const RowCodec codec_;
  RowSorter sorter_;
  Arena arena_;
  std::vector<Text> keys_;
  std::vector<Cell> cells_;
  std::vector<Text> rows_;
  std::vector<RankedKey> ranked_keys_;  // Sorted, and one for each of `ranked_values_`.
  std::vector<RankedValue> ranked_values_;
};

}  // namespace logmill
