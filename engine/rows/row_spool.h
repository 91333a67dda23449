// Sorting more rows than fit in memory.
#pragma once

#include <stop_token>

#include "common/thread_pool.h"
#include "engine/rows/row_sorter.h"
#include "engine/rows/run.h"

namespace logmill {

// A merge holds a block of each run. This merges some of the runs, until all fit in memory at once.
std::vector<StoredRun> MergeDown(std::vector<StoredRun> runs, ThreadPool& pool,
                                 const std::stop_token& stop);

// Takes rows in any order, and makes sorted runs of them. No row may be the start of another.
class RowSpool {
 public:
  void Add(Text row);
  // Rows with the same key come together. TakeWithLength takes the key off again.
  void Add(Text key, Text rest);

  // The runs are few enough for MergeRuns.
  std::vector<Run> Finish(ThreadPool& pool) &&;

 private:
  void Keep(Text row);
  void CloseRun();

  Arena arena_;
  std::vector<Text> rows_;
  size_t bytes_ = 0;
  RowSorter sorter_;
  std::vector<StoredRun> runs_;
};

}  // namespace logmill
