#pragma once

#include "engine/rows/merge_runs.h"
#include "proto/plan.pb.h"

namespace logmill {

// Whether the job's --top counts the rows of each period, and not those of the whole result.
bool HasTopPerPeriod(const pb::Job& job);

// How many rows the job shows, in all or of each period.
uint64_t RowsShown(const pb::Job& job);

// Gives `take` the rows that the job shows, in order, until it returns false.
using RowTaker = std::function<bool(std::span<const Text> rows)>;
void MergeShownRows(const pb::Job& job, std::vector<Run> runs, const RowTaker& take,
                    ThreadPool& pool);

}  // namespace logmill
