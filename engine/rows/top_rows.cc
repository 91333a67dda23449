#include "engine/rows/top_rows.h"

#include "engine/rows/row_codec.h"
#include "engine/rows/row_spool.h"

namespace logmill {
namespace {

void Merge(std::vector<Run> runs, const RowTaker& take, ThreadPool& pool) {
  const auto pass_on = [&](std::span<const Text> rows, Text /*rendered*/) { return take(rows); };
  MergeRuns(std::move(runs), {.render = nullptr, .take = pass_on}, pool);
}

// The text of a row's first column.
class PeriodReader {
 public:
  explicit PeriodReader(const pb::RowLayout& layout) : codec_(layout), cells_(codec_.columns()) {}

  // The result lasts until the next call.
  Text operator()(Text row) {
    arena_.Clear();
    codec_.Decode(row, cells_.data(), arena_);
    return cells_[0];
  }

 private:
  RowCodec codec_;
  std::vector<Text> cells_;
  Arena arena_;
};

// For rows that come a period at a time: whether each is among the first of its period.
class PeriodCounter {
 public:
  explicit PeriodCounter(uint64_t top) : top_(top) {}

  bool Admits(Text period) {
    if (period != period_) {
      period_ = period;
      count_ = 0;
    }
    return count_++ < top_;
  }

 private:
  uint64_t top_;
  std::string period_;
  uint64_t count_ = 0;
};

// With another --sort the periods are mixed, and there may be too many to keep a count of each. So
// the rows are sorted by period to be counted, and the first of each are sorted back.
std::vector<Run> FirstOfMixedPeriods(const pb::Job& job, std::vector<Run> runs, ThreadPool& pool) {
  PeriodReader period_of(job.layout());
  RowSpool by_period;
  const Run all = Concatenate(std::move(runs));
  while (const std::optional<ByteBuffer> block = all()) {
    for (Text rest = block->text(); !rest.empty();) {
      const Text row = TakeWithLength(rest);
      by_period.Add(period_of(row), row);
    }
  }
  PeriodCounter counter(RowsShown(job));
  RowSpool shown;
  const auto keep_first = [&](std::span<const Text> rows) {
    for (Text row : rows) {
      if (counter.Admits(TakeWithLength(row))) shown.Add(row);
    }
    return true;
  };
  Merge(std::move(by_period).Finish(pool), keep_first, pool);
  return std::move(shown).Finish(pool);
}

}  // namespace

bool HasTopPerPeriod(const pb::Job& job) {
  const pb::JobOptions& options = job.options();
  return options.has_top() &&
         (!options.per().empty() ||
          (!options.from().empty() && job.layout().columns(0).name() == "period"));
}

uint64_t RowsShown(const pb::Job& job) {
  return std::min(job.options().has_top() ? job.options().top() : UINT64_MAX,
                  job.has_rows_shown() ? job.rows_shown() : UINT64_MAX);
}

void MergeShownRows(const pb::Job& job, std::vector<Run> runs, const RowTaker& take,
                    ThreadPool& pool) {
  if (!HasTopPerPeriod(job)) {
    uint64_t left = RowsShown(job);
    const auto take_first = [&](std::span<const Text> rows) {
      rows = rows.first(std::min<uint64_t>(rows.size(), left));
      return take(rows) && (left -= rows.size()) > 0;
    };
    return Merge(std::move(runs), take_first, pool);
  }
  if (job.layout().order(0).column() != 0)
    return Merge(FirstOfMixedPeriods(job, std::move(runs), pool), take, pool);

  PeriodReader period_of(job.layout());
  PeriodCounter counter(RowsShown(job));
  std::vector<Text> shown;
  const auto take_first_of_each = [&](std::span<const Text> rows) {
    shown.clear();
    std::ranges::copy_if(rows, std::back_inserter(shown),
                         [&](Text row) { return counter.Admits(period_of(row)); });
    return take(shown);
  };
  Merge(std::move(runs), take_first_of_each, pool);
}

}  // namespace logmill
