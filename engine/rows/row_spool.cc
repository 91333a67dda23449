#include "engine/rows/row_spool.h"

#include "engine/rows/merge_runs.h"

namespace logmill {
namespace {

// The block, and the merge's list of its rows or the next block.
size_t CostOfMerging(const StoredRun& run) { return 2 * run.largest_block() + 1024; }

}  // namespace

std::vector<StoredRun> MergeDown(std::vector<StoredRun> runs, ThreadPool& pool,
                                 const std::stop_token& stop) {
  const uint64_t budget = MemoryLimit() / 4;
  uint64_t total = 0;
  for (const StoredRun& run : runs) total += CostOfMerging(run);
  std::deque<StoredRun> left(runs.begin(), runs.end());
  runs.clear();
  while (total > budget && left.size() > 2) {
    // As many as fit, but no more than it takes.
    std::vector<StoredRun> some;
    for (uint64_t cost = 0;
         some.size() < 2 || (!left.empty() && cost < budget && total + cost / some.size() > budget);
         left.pop_front()) {
      cost += CostOfMerging(some.emplace_back(left.front()));
      total -= CostOfMerging(some.back());
    }
    StoredRun merged;
    const auto append = [&](std::span<const Text> rows, Text /*rendered*/) {
      FailIfStopped(stop);
      merged.Append(rows);
      return true;
    };
    MergeRuns(ReadAll(some), {.render = nullptr, .take = append}, pool);
    total += CostOfMerging(left.emplace_back(merged));
  }
  return {left.begin(), left.end()};
}

void RowSpool::Add(Text row) { Keep(arena_.Keep(row)); }

void RowSpool::Add(Text key, Text rest) {
  Keep(arena_.Write(kMaxLengthPrefix + key.size() + rest.size(),
                    [&](char* to) { return Copy(rest, CopyWithLength(key, to)); }));
}

void RowSpool::Keep(Text row) {
  constexpr size_t kLargestRun = 8 << 20;
  bytes_ += rows_.emplace_back(row).size() + sizeof(Text);
  if (bytes_ >= std::min(2 * PortionLimit(), kLargestRun)) CloseRun();
}

void RowSpool::CloseRun() {
  sorter_.Sort(rows_);
  runs_.emplace_back().Append(rows_);
  rows_.clear();
  arena_.Clear();
  bytes_ = 0;
}

std::vector<Run> RowSpool::Finish(ThreadPool& pool) && {
  CloseRun();
  return ReadAll(MergeDown(std::move(runs_), pool, {}));
}

}  // namespace logmill
