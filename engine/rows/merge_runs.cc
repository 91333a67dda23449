#include "engine/rows/merge_runs.h"

#include "engine/rows/row_sorter.h"

namespace logmill {
namespace {

constexpr size_t kRowsPerRange = 16 << 10;  // To fit a core's cache.
constexpr size_t kEnoughAtHand = 8 << 10;   // Bytes of one run.

class RowBlock {
 public:
  explicit RowBlock(ByteBuffer bytes) : bytes_(std::move(bytes)) {
    for (Text rest = bytes_.text(); !rest.empty();) rows_.push_back(TakeWithLength(rest));
  }

  [[nodiscard]] size_t size() const { return rows_.size(); }
  const Text& operator[](size_t index) const { return rows_[index]; }
  [[nodiscard]] Text BytesFrom(size_t index) const {
    return index == 0 ? bytes_.text() : Between(EndOf(rows_[index - 1]), EndOf(bytes_.text()));
  }

 private:
  ByteBuffer bytes_;
  std::vector<Text> rows_;
};

struct Slice {
  std::shared_ptr<const RowBlock> block;
  size_t begin;
  size_t end;
};

// Cuts the runs into ranges of the final order. Threads sort and render those independently.
class Merge {
 public:
  Merge(std::vector<Run> runs, const RowSink& sink) : sink_(sink) {
    for (Run& run : runs) heads_.push_back({std::move(run), nullptr});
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
    // The end of one run's block would cut every run's share short, so the next block is joined to
    // it in time. Returns false at the end of the run.
    bool Stock(size_t count) {
      const auto stocked = [&] {
        return block &&
               (block->size() - next >= count || block->BytesFrom(next).size() >= kEnoughAtHand);
      };
      while (!ended && !stocked()) {
        std::optional<ByteBuffer> more = run();
        ended = !more;
        if (ended) break;
        const bool rest = block && next < block->size();
        block = std::make_shared<RowBlock>(rest ? Joined(*more) : std::move(*more));
        next = 0;
      }
      return block && next < block->size();
    }

    [[nodiscard]] ByteBuffer Joined(const ByteBuffer& more) const {
      const Text rest = block->BytesFrom(next);
      ByteBuffer joined;
      joined.Reserve(rest.size() + more.size());
      joined.Append(rest);
      joined.Append(more.text());
      return joined;
    }

    Run run;
    std::shared_ptr<const RowBlock> block;
    size_t next = 0;
    bool ended = false;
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
    const size_t share = kRowsPerRange / std::max<size_t>(heads_.size(), 1) + 1;
    std::erase_if(heads_, [&](Head& head) { return !head.Stock(share); });
    const auto offer_end = [&](const Head& head) {
      return std::min(head.next + share, head.block->size());
    };
    Text last;
    for (const Head& head : heads_) {
      const Text offered = (*head.block)[offer_end(head) - 1];
      // A run that offers all that it has sets no bound.
      const bool all = head.ended && offer_end(head) == head.block->size();
      if (!all && (last.data() == nullptr || offered < last)) last = offered;
    }
    for (Head& head : heads_) {
      size_t end = offer_end(head);
      for (size_t begin = head.next; begin < end && last.data() != nullptr;) {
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
