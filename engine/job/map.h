#pragma once

#include <stop_token>

#include "common/thread_pool.h"
#include "engine/aggregate/partitions.h"
#include "engine/input/source.h"
#include "proto/task.pb.h"

namespace logmill {

struct MapOutput {
  Partitions groups;
  pb::Tally tally;
};

using ExtentOpener = std::function<std::unique_ptr<Source>(const pb::Extent&)>;

// What a map has read so far. Any thread may look.
struct MapCounters {
  std::atomic<uint64_t> bytes = 0;  // As they are kept.
  std::atomic<uint64_t> lines = 0;
  std::atomic<uint64_t> rejected = 0;
};

// Reads the extents of a map task on all threads. Returns an output for each of its jobs.
std::vector<MapOutput> Map(const pb::Task& task, const ExtentOpener& open, ThreadPool& pool,
                           MapCounters& counters, const std::stop_token& stop);

}  // namespace logmill
