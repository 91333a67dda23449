// The steps after the map. Each works a partition at a time on all threads, and uses up its input.
#pragma once

#include <stop_token>

#include "common/thread_pool.h"
#include "engine/aggregate/partitions.h"
#include "engine/rows/run.h"
#include "proto/task.pb.h"

namespace logmill {

// Whether a job's maps give pairs of a group and a value, which need a regroup before the reduce.
bool NeedsRegroup(const pb::Job& job);

// Merges the records of each key in the output of a task of this kind, if much less is then sent.
void Compact(const pb::Job& job, pb::Task::Kind kind, Partitions& output, ThreadPool& pool);

// Shows the output of a map with one record for each key, some at a time, on all threads.
void ForEachMergedPortion(const pb::Job& job, Partitions output, ThreadPool& pool,
                          const std::function<void(std::span<const Record>)>& visit);

// Merges equal pairs, and counts those that are left in their groups.
Partitions Regroup(const pb::Job& job, Partitions pairs, ThreadPool& pool,
                   const std::stop_token& stop);

struct Reduced {
  std::vector<StoredRun> runs;  // Few enough to merge at once.
  uint64_t rows = 0;            // Also those that the job does not show, and the runs may lack.
};

// Merges equal groups, and turns them into finished rows.
Reduced Reduce(const pb::Job& job, Partitions groups, ThreadPool& pool,
               const std::stop_token& stop);

}  // namespace logmill
