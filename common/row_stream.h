#pragma once

#include <grpcpp/support/sync_stream.h>

#include <optional>

#include "common/rpc.h"
#include "proto/master.pb.h"

namespace logmill {

// The blocks of one part of a result as the master sends them, to a client or a worker.
class RowStream {
 public:
  template <typename Stub>
  RowStream(Stub& master, std::string peer, const std::string& submission, uint64_t attempt,
            uint64_t first_chunk, const std::stop_token& stop = {})
      : peer_(std::move(peer)), call_(kStreamDeadline, stop) {
    pb::PartId part;
    part.set_submission(submission);
    part.set_attempt(attempt);
    part.set_first_chunk(first_chunk);
    reader_ = master.ReadPart(&call_, part);
  }

  // Returns nothing after the last.
  std::optional<ByteBuffer> Next() {
    pb::RowChunk chunk;
    if (reader_->Read(&chunk)) return ByteBuffer(chunk.rows());
    Check(reader_->Finish(), peer_);
    return std::nullopt;
  }

 private:
  std::string peer_;
  Call call_;
  std::unique_ptr<grpc::ClientReader<pb::RowChunk>> reader_;
};

}  // namespace logmill
