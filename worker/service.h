#pragma once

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

  WorkerService(BlockStore& blocks, const OwnLogs& logs, const ShuffleStore& shuffle)
      : blocks_(blocks), logs_(logs), shuffle_(shuffle) {}

  grpc::Status WriteBlock(Context*, grpc::ServerReader<pb::BlockChunk>* reader,
                          pb::Receipt*) override;
  grpc::Status SealBlocks(Context*, const pb::Seal* seal, pb::Receipt*) override;
  grpc::Status ReadBlock(Context*, const pb::BlockSpan* span,
                         grpc::ServerWriter<pb::BlockChunk>* writer) override;
  grpc::Status Probe(Context*, const pb::ProbeRequest* request,
                     grpc::ServerWriter<pb::ProbedFile>* writer) override;
  grpc::Status Shuffle(Context*, const pb::ShuffleRequest* request,
                       grpc::ServerWriter<pb::ShuffleChunk>* writer) override;

 private:
  BlockStore& blocks_;
  const OwnLogs& logs_;
  const ShuffleStore& shuffle_;
};

}  // namespace logmill
