#include "worker/cluster_site.h"

#include "common/row_stream.h"
#include "engine/input/row_source.h"
#include "engine/job/reduce.h"
#include "engine/rows/merge_runs.h"
#include "proto/master.grpc.pb.h"
#include "proto/worker.grpc.pb.h"

namespace logmill {

std::unique_ptr<Source> ClusterSite::Open(const pb::Task& task, const pb::Extent& extent,
                                          const std::stop_token& stop) {
  if (extent.has_chunks()) return parts_.blocks.Open(extent);
  if (!extent.has_part()) Fail(Failure::kBadInput, "a worker reads only blocks and results");
  pb::MasterForWorkers::Stub master(parts_.channels.To(Role::kMaster, parts_.master));
  const auto stream = std::make_shared<RowStream>(master, "the master", task.submission(),
                                                  extent.part().attempt(), stop);
  return std::make_unique<RowSource>(RunOf([stream] { return stream->Next(); }), extent.format());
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
    try {
      Partitions fetched = FetchFrom(holder, request, stop);
      const std::lock_guard lock(mutex);
      all.Absorb(std::move(fetched));
    } catch (const Error& error) {
      throw InputLost(holder.worker(), error.what());
    }
  });
  return all;
}

Partitions ClusterSite::FetchFrom(const pb::Output& holder, const pb::ShuffleRequest& request,
                                  const std::stop_token& stop) {
  Partitions fetched;
  // Even this worker's own pages are copied: merging changes them, and the task may run again.
  const auto add = [&](uint32_t partition, Text records) {
    fetched.at(partition).AddPage(ByteBuffer(records));
  };
  if (holder.worker() == parts_.name) {
    parts_.shuffle.ForEachPage(request, add);
    return fetched;
  }
  Call call(kStreamDeadline, stop);
  pb::Worker::Stub worker(parts_.channels.To(Role::kWorker, holder.address()));
  const auto reader = worker.Shuffle(&call, request);
  for (pb::ShuffleChunk chunk; reader->Read(&chunk);) {
    for (const pb::ShuffleChunk::Page& page : chunk.pages()) add(page.partition(), page.records());
  }
  Check(reader->Finish(), fmt::format("the worker {} at {}", holder.worker(), holder.address()));
  return fetched;
}

void ClusterSite::Keep(const pb::Task& task, const pb::Job& job, Partitions groups) {
  Compact(job, task.kind(), groups, parts_.pool);
  parts_.shuffle.Keep(task.submission(), task.attempt(), job.name(), std::move(groups));
}

void ClusterSite::Publish(const pb::Task& task, std::vector<RowBlocks> runs,
                          const std::stop_token& stop) {
  Call call(kStreamDeadline, stop);
  pb::MasterForWorkers::Stub master(parts_.channels.To(Role::kMaster, parts_.master));
  pb::Nothing nothing;
  const auto writer = master.WritePart(&call, &nothing);
  pb::PartChunk chunk;
  chunk.mutable_part()->set_submission(task.submission());
  chunk.mutable_part()->set_attempt(task.attempt());

  bool sent = true;
  const auto send = [&](std::span<const Text> rows, Text /*rendered*/) {
    while (sent && !rows.empty()) {
      chunk.set_rows(std::string(PackBlock(rows).text()));
      sent = writer->Write(chunk);
    }
    return sent;
  };
  MergeRuns(RunsOf(std::move(runs)), {.render = nullptr, .take = send}, parts_.pool);
  chunk.clear_rows();
  chunk.set_last(true);
  if (sent) writer->WriteLast(chunk, {});
  Check(writer->Finish(), "the master");
}

}  // namespace logmill
