#include "engine/rows/merge_runs.h"

#include "engine/rows/row_sorter.h"

namespace logmill {
namespace {

constexpr size_t kRowsPerRange = 16 << 10;  // To fit a core's cache.

struct Slice {
  std::shared_ptr<const RowBlock> block;
  size_t begin;
  size_t end;
};

// Cuts the runs into ranges of the final order. Threads sort and render those independently.
class Merge {
 public:
  Merge(std::vector<Run> runs, const RowSink& sink) : sink_(sink) {
    for (Run& run : runs) heads_.push_back({std::move(run), nullptr, 0});
  }

  void Work() {
    try {
      WorkOnRanges();
    } catch (...) {
      const std::lock_guard lock(turn_mutex_);
      Stop();
      throw;
    }
  }

 private:
  struct Head {
    // Returns false at the end of the run.
    bool Advance() {
      while (!block || next == block->size()) {
        block = run();
        next = 0;
        if (!block) return false;
      }
      return true;
    }

    Run run;
    std::shared_ptr<const RowBlock> block;
    size_t next;
  };

  void WorkOnRanges() {
    RowSorter sorter;
    std::vector<Slice> slices;
    std::vector<Text> rows;
    ByteBuffer rendered;
    while (true) {
      const size_t turn = NextRange(slices);
      if (slices.empty()) return;
      rows.clear();
      for (const Slice& slice : slices) {
        for (size_t i = slice.begin; i < slice.end; ++i) rows.push_back((*slice.block)[i]);
      }
      if (slices.size() > 1) sorter.Sort(rows);
      rendered.Clear();
      if (sink_.render) sink_.render(rows, rendered);

      std::unique_lock lock(turn_mutex_);
      turn_changed_.wait(lock, [&] { return stopped_ || turn_ == turn; });
      if (stopped_ || !sink_.take(rows, rendered.text())) return Stop();
      ++turn_;
      turn_changed_.notify_all();
    }
  }

  // Each run offers its next few rows. The least of the last ones ends the range.
  size_t NextRange(std::vector<Slice>& slices) {
    slices.clear();
    const std::lock_guard lock(heads_mutex_);
    std::erase_if(heads_, [](Head& head) { return !head.Advance(); });
    const size_t share = kRowsPerRange / std::max<size_t>(heads_.size(), 1) + 1;
    const auto offer_end = [&](const Head& head) {
      return std::min(head.next + share, head.block->size());
    };
    Text last;
    for (const Head& head : heads_) {
      const Text offered = (*head.block)[offer_end(head) - 1];
      if (last.data() == nullptr || offered < last) last = offered;
    }
    for (Head& head : heads_) {
      size_t end = offer_end(head);
      for (size_t begin = head.next; begin < end;) {
        const size_t middle = (begin + end) / 2;
        if ((*head.block)[middle] <= last) {
          begin = middle + 1;
        } else {
          end = middle;
        }
      }
      if (end > head.next) slices.push_back({head.block, std::exchange(head.next, end), end});
    }
    return ranges_++;
  }

  void Stop() {
    stopped_ = true;
    turn_changed_.notify_all();
  }

  const RowSink& sink_;
  std::mutex heads_mutex_;
  std::vector<Head> heads_;
  size_t ranges_ = 0;

  std::mutex turn_mutex_;
  std::condition_variable turn_changed_;
  size_t turn_ = 0;
  bool stopped_ = false;
};

}  // namespace

void MergeRuns(std::vector<Run> runs, const RowSink& sink, ThreadPool& pool) {
  Merge merge(std::move(runs), sink);
  pool.RunLanes([&] { merge.Work(); });
}

}  // namespace logmill
