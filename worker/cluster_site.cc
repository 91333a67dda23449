#include "worker/cluster_site.h"

#include "common/row_stream.h"
#include "engine/input/probe.h"
#include "engine/input/row_source.h"
#include "engine/job/reduce.h"
#include "engine/rows/merge_runs.h"
#include "proto/worker.grpc.pb.h"
#include "worker/block_reader.h"

namespace logmill {

namespace {

// Each chunk is a piece.
class BlockSource final : public Source {
 public:
  BlockSource(const pb::Extent& extent, SpanFetcher fetch, std::shared_ptr<const void> open_block)
      : span_(extent.chunks()),
        format_(std::make_shared<pb::Format>(extent.format())),
        fetch_(std::move(fetch)),
        open_block_(std::move(open_block)) {}

  [[nodiscard]] std::optional<size_t> PieceCount() const override { return span_.count(); }

  bool Read(size_t index, Piece& piece) override {
    pb::BlockSpan chunk = span_;
    chunk.set_first(span_.first() + static_cast<uint32_t>(index));
    chunk.set_count(1);
    piece.storage.Clear();
    fetch_(chunk, piece.storage);
    if (span_.packed()) Unpack(ByteBuffer(piece.storage.text()).text(), piece.storage);
    piece.text = piece.storage.text();
    piece.format = format_;
    piece.kept_size = piece.text.size();
    return true;
  }

 private:
  pb::BlockSpan span_;
  std::shared_ptr<const pb::Format> format_;
  SpanFetcher fetch_;
  std::shared_ptr<const void> open_block_;
};

}  // namespace

std::unique_ptr<Source> ClusterSite::Open(const pb::Task& task, const pb::Extent& extent,
                                          const std::stop_token& stop) {
  const SpanFetcher fetch = [this, file = extent.path(), stop](const pb::BlockSpan& span,
                                                               ByteBuffer& into) {
    ReadSpan(span, file, stop, into);
  };
  if (extent.has_chunks()) {
    const pb::BlockId block = BlockIdOf(extent.chunks().upload(), extent.chunks().block());
    return std::make_unique<BlockSource>(extent, fetch, parts_.blocks.KeepOpen(block));
  }
  if (extent.has_local()) return parts_.logs.Open(extent);
  if (extent.has_sequence()) {
    return OpenFromStart(
        [fetch, spans = extent.sequence().spans()] {
          return StreamOf({spans.begin(), spans.end()}, fetch);
        },
        extent, kDefaultPieceSize);
  }
  const auto stream = std::make_shared<RowStream<MasterLink::Stub>>(
      parts_.master, task.submission(), extent.part().attempt(), 0, stop);
  return std::make_unique<RowSource>([stream] { return stream->Next(); }, extent.format());
}

// `into` is empty. Another worker's copy serves if this one's is missing or corrupt.
void ClusterSite::ReadSpan(const pb::BlockSpan& span, const std::string& file,
                           const std::stop_token& stop, ByteBuffer& into) {
  try {
    ByteBuffer chunk;
    const bool single = span.count() == 1;
    parts_.blocks.Read(BlockIdOf(span.upload(), span.block()), span.first(), span.count(),
                       single ? into : chunk, [&] { into.Append(chunk.text()); });
  } catch (const Error&) {
    into.Clear();
    FetchSpan(parts_.channels, span, file, stop,
              [&](Text chunk, uint64_t /*checksum*/) { into.Append(chunk); });
  }
}

Partitions ClusterSite::Fetch(const pb::Task& task, const std::stop_token& stop) {
  std::map<std::string, std::pair<pb::Output, pb::ShuffleRequest>> by_worker;
  for (const pb::Output& input : task.inputs()) {
    auto& [holder, request] = by_worker[input.worker()];
    holder = input;
    request.set_submission(task.submission());
    request.set_job(task.jobs(0).name());
    request.set_first_partition(task.first_partition());
    request.set_end_partition(task.end_partition());
    request.add_attempts(input.attempt());
  }

  std::mutex mutex;
  Partitions all;
  parts_.pool.ForEach(by_worker.size(), [&](size_t index) {
    // Reducers start at different workers, so that they do not all queue at the first.
    const auto turn = static_cast<ptrdiff_t>((index + task.attempt()) % by_worker.size());
    const auto& [holder, request] = std::next(by_worker.begin(), turn)->second;
    Partitions fetched = FetchFrom(holder, request, stop);
    const std::lock_guard lock(mutex);
    all.Absorb(std::move(fetched));
  });
  return all;
}

Partitions ClusterSite::FetchFrom(const pb::Output& holder, const pb::ShuffleRequest& request,
                                  const std::stop_token& stop) {
  Partitions fetched;
  // Even this worker's own pages are copied: merging changes them, and the task may run again.
  const auto add = [&](uint32_t partition, Text records) {
    fetched.at(partition).AddPage(Page(ByteBuffer(records)));
    if (!MemoryIsAmple()) fetched[partition].Spill();
  };
  if (holder.worker() == parts_.name) {
    if (!parts_.shuffle.Has(request))
      throw InputLost(parts_.name, "an output of this worker is gone");
    parts_.shuffle.ForEachPage(request, add);
    return fetched;
  }
  const Peer worker(parts_.channels, Role::kWorker, holder.address(), holder.worker());
  DataCall call(worker, stop);
  const auto reader = pb::Worker::Stub(call.channel()).Shuffle(&call, request);
  for (pb::ShuffleChunk chunk; reader->Read(&chunk);) {
    for (const pb::ShuffleChunk::Page& page : chunk.pages()) add(page.partition(), page.records());
  }
  if (const grpc::Status status = reader->Finish(); !status.ok())
    throw InputLost(holder.worker(), worker.ErrorOf(status).what());
  return fetched;
}

void ClusterSite::Keep(const pb::Task& task, const pb::Job& job, Partitions groups) {
  Compact(job, task.kind(), groups, parts_.pool);
  parts_.shuffle.Keep(task.submission(), task.attempt(), job.name(), std::move(groups));
}

void ClusterSite::Publish(const pb::Task& task, std::vector<StoredRun> runs,
                          const std::stop_token& stop) {
  DataCall call(parts_.master, stop);
  pb::Nothing nothing;
  const auto writer = MasterLink::Stub(call.channel()).WritePart(&call, &nothing);
  pb::PartChunk chunk;
  chunk.mutable_part()->set_submission(task.submission());
  chunk.mutable_part()->set_attempt(task.attempt());

  bool sent = true;
  const auto send = [&](std::span<const Text> rows, Text /*rendered*/) {
    while (sent && !rows.empty()) {
      chunk.set_rows(std::string(PackBlock(rows, kDefaultPieceSize).text()));
      sent = writer->Write(chunk);
    }
    return sent;
  };
  MergeRuns(ReadAll(runs), {.render = nullptr, .take = send}, parts_.pool);
  chunk.clear_rows();
  chunk.set_last(true);
  if (sent) writer->WriteLast(chunk, {});
  parts_.master.Check(writer->Finish(), call);
}

}  // namespace logmill
