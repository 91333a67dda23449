#pragma once

#include "common/rpc.h"
#include "proto/worker.grpc.pb.h"
#include "worker/block_store.h"
#include "worker/own_logs.h"
#include "worker/shuffle_store.h"

namespace logmill {

// Serves blocks, the host's own logs and partial results. proto/worker.proto says what the calls
// mean.
class WorkerService final : public pb::Worker::Service {
 public:
  using Context = grpc::ServerContext;

  WorkerService(BlockStore& blocks, const OwnLogs& logs, const ShuffleStore& shuffle,
                Channels& channels, std::function<pb::Allegiance()> allegiance)
      : blocks_(blocks),
        logs_(logs),
        shuffle_(shuffle),
        channels_(channels),
        allegiance_(std::move(allegiance)) {}

  grpc::Status WriteBlock(Context* context, grpc::ServerReader<pb::BlockChunk>* reader,
                          pb::Receipt*) override;
  grpc::Status CopyBlock(Context* context, const pb::BlockSpan* from, pb::Receipt*) override;
  grpc::Status SealBlocks(Context* context, const pb::Seal* seal, pb::Receipt*) override;
  grpc::Status ReadBlock(Context* context, const pb::BlockSpan* span,
                         grpc::ServerWriter<pb::BlockChunk>* writer) override;
  grpc::Status Probe(Context* context, const pb::ProbeRequest* request,
                     grpc::ServerWriter<pb::ProbedFile>* writer) override;
  grpc::Status Shuffle(Context* context, const pb::ShuffleRequest* request,
                       grpc::ServerWriter<pb::ShuffleChunk>* writer) override;
  grpc::Status GetAllegiance(Context* context, const pb::Receipt*,
                             pb::Allegiance* allegiance) override;

 private:
  BlockStore& blocks_;
  const OwnLogs& logs_;
  const ShuffleStore& shuffle_;
  Channels& channels_;
  std::function<pb::Allegiance()> allegiance_;
};

}  // namespace logmill
