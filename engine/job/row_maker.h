#pragma once

#include "engine/expr/query.h"
#include "engine/job/ranked_values.h"
#include "engine/rows/row_codec.h"
#include "engine/rows/row_sorter.h"

namespace logmill {

// Turns merged groups into rows. One for each thread.
class RowMaker {
 public:
  explicit RowMaker(const Query& query);

  // `records` are all of one portion, with one record for each group.
  // The rows last until the next call.
  std::span<const Text> SortedRows(std::span<const Record> records, const Partition& overflow);

 private:
  Cell ResultCell(const Aggregate& aggregate, std::optional<Decimal> result);

  const Aggregates& aggregates_;
  const size_t state_size_;
  const RowCodec codec_;
  RowSorter sorter_;
  Arena arena_;
  std::vector<Text> keys_;
  std::vector<Cell> cells_;
  std::vector<Text> rows_;
};

}  // namespace logmill
