#pragma once

#include "common/thread_pool.h"
#include "engine/rows/run.h"

namespace logmill {

// Where the merged rows go, some thousands at a time.
struct RowSink {
  // Called by many threads at once, in any order. Optional.
  std::function<void(std::span<const Text> rows, ByteBuffer& rendered)> render;
  // Called in the order of the rows, by one thread at a time. Returns whether it wants more.
  std::function<bool(std::span<const Text> rows, Text rendered)> take;
};

// Merges sorted runs on all threads, holding about one block of each run at a time.
void MergeRuns(std::vector<Run> runs, const RowSink& sink, ThreadPool& pool);

}  // namespace logmill
