#include "engine/job/row_maker.h"

#include "engine/aggregate/keys.h"

namespace logmill {

RowMaker::RowMaker(const Query& query)
    : aggregates_(query.aggregates),
      state_size_(aggregates_.group_shape().size()),
      codec_(query.layout),
      keys_(query.key_count()),
      cells_(codec_.columns()) {}

std::span<const Text> RowMaker::SortedRows(std::span<const Record> records,
                                           const Partition& overflow) {
  arena_.Clear();
  rows_.clear();
  RankedValues ranked(records.first(aggregates_.value_sets().empty() ? 0 : records.size()),
                      overflow, state_size_);
  for (const Record record : records) {
    if (record.is_ranked_value()) continue;
    const Text group = record.key(state_size_);
    SplitKey(group, keys_);
    Cell* cell = cells_.data();
    for (const Text key : keys_) (cell++)->text = key;
    for (const Aggregate& aggregate : aggregates_.all()) {
      const bool percentile = aggregate.kind == Aggregate::Kind::kPercentile;
      *cell++ = ResultCell(aggregate, percentile ? ranked.Percentile(group, aggregate)
                                                 : aggregates_.Result(aggregate, record.state()));
    }
    rows_.push_back(codec_.Encode(cells_.data(), arena_));
  }
  sorter_.Sort(rows_);
  return rows_;
}

Cell RowMaker::ResultCell(const Aggregate& aggregate, std::optional<Decimal> result) {
  if (!result) return {kMissing, std::nullopt};
  if (aggregate.of_time)
    return {TimeText(static_cast<int64_t>(*result / kDecimalOne), arena_), std::nullopt};
  if (aggregate.kind != Aggregate::Kind::kMean) return {{}, result};
  return {arena_.Write(kMaxDecimalText, [&](char* to) { return WriteDecimal(*result, to, 6); }),
          result};
}

}  // namespace logmill
