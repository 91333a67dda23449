#include "engine/job/reduce.h"

#include <atomic>

#include "common/error.h"
#include "engine/aggregate/group_merger.h"
#include "engine/aggregate/group_table.h"
#include "engine/aggregate/keys.h"
#include "engine/aggregate/portions.h"
#include "engine/job/row_maker.h"
#include "engine/rows/leaders.h"
#include "engine/rows/row_spool.h"
#include "engine/rows/top_rows.h"

namespace logmill {
namespace {

// The cursor from which threads take the partitions that hold anything.
class PartitionCursor {
 public:
  PartitionCursor(Partitions& partitions, std::stop_token stop)
      : partitions_(partitions), stop_(std::move(stop)) {}

  Partition* Next() {
    FailIfStopped(stop_);
    for (size_t index = 0; (index = next_++) < kPartitions;) {
      if (!partitions_[index].pages().empty()) return &partitions_[index];
    }
    return nullptr;
  }

 private:
  Partitions& partitions_;
  std::stop_token stop_;
  std::atomic<size_t> next_ = 0;
};

void AddToGroups(std::span<const Record> records, const Aggregates& aggregates, GroupTable& table) {
  constexpr size_t kAtOnce = 256;
  std::array<Pair, kAtOnce> pairs;
  std::array<Text, kAtOnce> groups;
  std::array<char*, kAtOnce> states;
  const StateShape& shape = aggregates.line_shape();
  while (!records.empty()) {
    const size_t count = std::min(kAtOnce, records.size());
    for (size_t i = 0; i < count; ++i) {
      pairs[i] = Pair::Read(records[i].key(shape.size()));
      groups[i] = pairs[i].group;
    }
    table.Locate({groups.data(), count}, states.data());
    for (size_t i = 0; i < count; ++i) {
      const Pair& pair = pairs[i];
      if (pair.value_set >= aggregates.value_sets().size()) FailOnCorruptData();
      if (pair.value_set == 0) shape.Merge(states[i], records[i].state());
      if (pair.value.empty()) continue;
      StateShape::Count(states[i] + aggregates.CounterOffset(pair.value_set), 1);
      if (aggregates.value_sets()[pair.value_set].ranked) {
        StateShape::Count(table.AddRankedValue(pair.group, records[i].key(shape.size())),
                          Load<uint64_t>(records[i].state()));
      }
    }
    records = records.subspan(count);
  }
}

// The rows of one portion that may be among those that the job keeps.
StoredRun Candidates(const pb::Job& job, std::optional<LeaderFilter> filter,
                     std::span<const Text> rows) {
  StoredRun run;
  if (filter) {
    filter->Measure(rows);
    run.Append(filter->Keep(rows));
  } else if (job.has_rows_shown() && !HasTopPerPeriod(job)) {
    run.Append(rows.first(std::min<uint64_t>(rows.size(), RowsShown(job))));
  } else {
    run.Append(rows);
  }
  return run;
}

StoredRun KeptRows(const pb::Job& job, std::optional<LeaderFilter> filter,
                   std::span<const StoredRun> runs, ThreadPool& pool, const std::stop_token& stop) {
  const auto for_each = [&](const std::function<void(std::span<const Text>)>& visit) {
    const auto take = [&](std::span<const Text> rows) {
      FailIfStopped(stop);
      visit(rows);
      return true;
    };
    MergeShownRows(job, ReadAll(runs), take, pool);
  };
  StoredRun kept;
  if (filter) for_each([&](auto rows) { filter->Measure(rows); });
  for_each([&](auto rows) { filter ? kept.Append(filter->Keep(rows)) : kept.Append(rows); });
  return kept;
}

}  // namespace

bool NeedsRegroup(const pb::Job& job) { return !Query(job).aggregates.value_sets().empty(); }

void Compact(const pb::Job& job, pb::Task::Kind kind, Partitions& output, ThreadPool& pool) {
  const Aggregates aggregates = Query(job).aggregates;
  constexpr size_t kFairSample = 8 << 10;
  PartitionCursor cursor(output, {});
  pool.RunLanes([&] {
    GroupMerger merger(kind == pb::Task::MAP ? aggregates.line_shape() : aggregates.group_shape());
    while (Partition* partition = cursor.Next()) {
      const size_t size = partition->size();
      if (partition->has_spilled() || size > PortionLimit()) continue;
      merger.Compact(*partition);
      // The partitions are alike, and sending a few repeats costs less than finding them.
      if (size >= kFairSample && partition->size() > size / 4 * 3) return;
    }
  });
}

void ForEachMergedPortion(const pb::Job& job, Partitions output, ThreadPool& pool,
                          const std::function<void(std::span<const Record>)>& visit) {
  const StateShape shape = Query(job).aggregates.line_shape();
  PartitionCursor cursor(output, {});
  pool.RunLanes([&] {
    GroupMerger merger(shape);
    while (Partition* partition = cursor.Next()) {
      ForEachPortion(std::move(*partition), shape.size(),
                     [&](Partition& portion, const Partition&) { visit(merger.Merge(portion)); });
    }
  });
}

Partitions Regroup(const pb::Job& job, Partitions pairs, ThreadPool& pool,
                   const std::stop_token& stop) {
  const Aggregates aggregates = Query(job).aggregates;
  PartitionCursor cursor(pairs, stop);
  std::mutex mutex;
  Partitions groups;
  pool.RunLanes([&] {
    GroupMerger merger(aggregates.line_shape());
    GroupTable table(aggregates.group_shape(), job.seed());
    while (Partition* partition = cursor.Next()) {
      ForEachPortion(std::move(*partition), aggregates.line_shape().size(),
                     [&](Partition& portion, const Partition&) {
                       FailIfStopped(stop);
                       AddToGroups(merger.Merge(portion), aggregates, table);
                     });
    }
    const std::lock_guard lock(mutex);
    std::move(table).FinishInto(groups);
  });
  return groups;
}

Reduced Reduce(const pb::Job& job, Partitions groups, ThreadPool& pool,
               const std::stop_token& stop) {
  const Query query(job);
  PartitionCursor cursor(groups, stop);
  std::mutex mutex;
  Reduced reduced;
  const StateShape shape = query.aggregates.group_shape();
  std::optional<LeaderFilter> filter;
  if (job.has_leaders_kept()) filter.emplace(job);
  pool.RunLanes([&] {
    GroupMerger merger(shape);
    RowMaker maker(query);
    const auto make_run = [&](Partition& portion, const Partition& overflow) {
      FailIfStopped(stop);
      const std::span<const Text> rows = maker.SortedRows(merger.Merge(portion), overflow);
      StoredRun run = Candidates(job, filter, rows);
      const std::lock_guard lock(mutex);
      reduced.runs.push_back(std::move(run));
      reduced.rows += rows.size();
    };
    while (Partition* partition = cursor.Next())
      ForEachPortion(std::move(*partition), shape.size(), make_run);
  });
  reduced.runs = MergeDown(std::move(reduced.runs), pool, stop);
  if (job.has_rows_shown() || filter)
    reduced.runs = {KeptRows(job, filter, reduced.runs, pool, stop)};
  return reduced;
}

}  // namespace logmill
