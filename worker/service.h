#pragma once

#include "proto/worker.grpc.pb.h"
#include "worker/block_store.h"
#include "worker/shuffle_store.h"

namespace logmill {

// Takes blocks from clients, and gives partial results to other workers.
class WorkerService final : public pb::Worker::Service {
 public:
  WorkerService(BlockStore& blocks, const ShuffleStore& shuffle)
      : blocks_(blocks), shuffle_(shuffle) {}

  grpc::Status WriteBlock(grpc::ServerContext* context, grpc::ServerReader<pb::BlockChunk>* reader,
                          pb::BlockReceipt* receipt) override;
  grpc::Status Shuffle(grpc::ServerContext* context, const pb::ShuffleRequest* request,
                       grpc::ServerWriter<pb::ShuffleChunk>* writer) override;

 private:
  BlockStore& blocks_;
  const ShuffleStore& shuffle_;
};

}  // namespace logmill
