#pragma once

#include <cstdlib>

#include "common/error.h"
#include "engine/expr/query.h"
#include "engine/input/stream_source.h"
#include "engine/job/map.h"
#include "engine/job/reduce.h"
#include "engine/job/tally.h"
#include "engine/rows/row_codec.h"

namespace logmill {

// Each target has its own. The input is not empty.
void Fuzz(Text input);

class TextStream final : public ByteStream {
 public:
  explicit TextStream(Text text) : text_(text) {}
  size_t Read(char* to, size_t size) override {
    const Text taken = text_.substr(0, size);
    Copy(taken, to);
    text_.remove_prefix(taken.size());
    return taken.size();
  }

 private:
  Text text_;
};

inline void Require(bool condition) {
  if (!condition) std::abort();
}

// From a map's groups to rows, which must be in order. Only made-up groups can give a row twice.
inline void ReduceToRows(const pb::Job& job, Partitions groups, bool honest = true) {
  ThreadPool pool(1);
  if (NeedsRegroup(job)) groups = Regroup(job, std::move(groups), pool, {});
  const RowCodec codec(Query(job).layout);
  std::vector<Text> cells(codec.columns());
  Arena arena;
  for (const Run& run : ReadAll(Reduce(job, std::move(groups), pool, {}).runs)) {
    while (const std::optional<ByteBuffer> block = run()) {
      Text previous;
      for (Text rest = block->text(); !rest.empty();) {
        const Text row = TakeWithLength(rest);
        Require(honest ? previous < row : previous <= row);
        previous = row;
        codec.Decode(row, cells.data(), arena);
      }
    }
  }
}

// An Error is a fair answer to bad input; a crash is not.
inline MapOutput MapText(const pb::Job& job, const pb::Format& format, Text text,
                         size_t piece_size) {
  ThreadPool pool(1);
  pb::Task task;
  *task.add_jobs() = job;
  task.add_extents();
  const auto open = [&](const pb::Extent&) {
    return std::make_unique<StreamSource>(
        [text](const Observer&) { return std::make_unique<TextStream>(text); }, "input",
        std::make_shared<pb::Format>(format), piece_size);
  };
  MapCounters counters;
  return std::move(Map(task, open, pool, counters, {})[0]);
}

inline pb::FileTally RunJob(const pb::JobOptions& options, const pb::Format& format, Text text,
                            size_t piece_size) {
  pb::Job job;
  *job.mutable_options() = options;
  job.add_numeric_fields("bytes");
  MapOutput output = MapText(job, format, text, piece_size);
  ReduceToRows(job, std::move(output.groups));
  pb::FileTally total = TotalOf(output.tally);
  Require(total.counted() + total.filtered() + total.rejected() <= total.lines());
  return total;
}

}  // namespace logmill
