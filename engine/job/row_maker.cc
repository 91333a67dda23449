#include "engine/job/row_maker.h"

#include "engine/aggregate/keys.h"

namespace logmill {

RowMaker::RowMaker(const Query& query)
    : aggregates_(query.aggregates),
      state_size_(aggregates_.group_shape().size()),
      codec_(query.layout),
      keys_(query.key_count()),
      cells_(codec_.columns()) {}

RowBlocks RowMaker::SortedRows(std::span<const Record> records) {
  arena_.Clear();
  rows_.clear();
  if (!aggregates_.value_sets().empty()) GatherRankedValues(records);
  for (const Record record : records) {
    if (record.is_ranked_value()) continue;
    const Text group = record.key(state_size_);
    SplitKey(group, keys_);
    Cell* cell = cells_.data();
    for (const Text key : keys_) (cell++)->text = key;
    for (const Aggregate& aggregate : aggregates_.all())
      *cell++ = ResultCell(aggregate, group, record.state());
    rows_.push_back(codec_.Encode(cells_.data(), arena_));
  }
  sorter_.Sort(rows_);

  RowBlocks blocks;
  for (std::span<const Text> rest = rows_; !rest.empty();) {
    blocks.push_back(std::make_shared<RowBlock>(PackBlock(rest)));
  }
  return blocks;
}

Cell RowMaker::ResultCell(const Aggregate& aggregate, Text group, const char* state) {
  const bool ranked = aggregate.kind == Aggregate::Kind::kPercentile;
  const std::optional<Decimal> result = aggregates_.Result(
      aggregate, state,
      ranked ? RankedValuesOf({group, aggregate.value_set}) : std::span<const RankedValue>());
  if (!result) return {kMissing, std::nullopt};
  if (aggregate.of_time)
    return {TimeText(static_cast<int64_t>(*result / kDecimalOne), arena_), std::nullopt};
  if (aggregate.kind != Aggregate::Kind::kMean) return {{}, result};
  return {arena_.Write(kMaxDecimalText, [&](char* to) { return WriteDecimal(*result, to, 6); }),
          result};
}

void RowMaker::GatherRankedValues(std::span<const Record> records) {
  std::vector<std::tuple<RankedKey, Decimal, uint64_t>> values;
  for (const Record record : records) {
    if (!record.is_ranked_value()) continue;
    const Pair pair = Pair::Read(record.key(state_size_));
    if (pair.value.size() != sizeof(Decimal)) FailOnCorruptData();
    values.emplace_back(RankedKey(pair.group, pair.value_set), Load<Decimal>(pair.value.data()),
                        Load<uint64_t>(record.state()));
  }
  std::ranges::sort(values);
  ranked_keys_.clear();
  ranked_values_.clear();
  for (const auto& [key, number, count] : values) {
    ranked_keys_.push_back(key);
    ranked_values_.push_back({number, count});
  }
}

std::span<const RankedValue> RowMaker::RankedValuesOf(const RankedKey& key) const {
  const auto [begin, end] = std::equal_range(ranked_keys_.begin(), ranked_keys_.end(), key);
  return {ranked_values_.begin() + (begin - ranked_keys_.begin()),
          static_cast<size_t>(end - begin)};
}

}  // namespace logmill
