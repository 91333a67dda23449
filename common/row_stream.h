#pragma once

#include <grpcpp/support/sync_stream.h>

#include <optional>

#include "common/rpc.h"
#include "proto/master.pb.h"

namespace logmill {

// The blocks of one part of a result as the master sends them, to a client or a worker.
template <typename Stub>
class RowStream {
 public:
  RowStream(const Peer& master, const std::string& submission, uint64_t attempt,
            uint64_t first_chunk, const std::stop_token& stop = {})
      : master_(master), call_(master, stop) {
    pb::PartId part;
    part.set_submission(submission);
    part.set_attempt(attempt);
    part.set_first_chunk(first_chunk);
    reader_ = Stub(call_.channel()).ReadPart(&call_, part);
  }

  // Returns nothing after the last.
  std::optional<ByteBuffer> Next() {
    pb::RowChunk chunk;
    if (reader_->Read(&chunk)) return ByteBuffer(chunk.rows());
    master_.Check(reader_->Finish(), call_);
    return std::nullopt;
  }

 private:
  const Peer& master_;
  DataCall call_;
  std::unique_ptr<grpc::ClientReader<pb::RowChunk>> reader_;
};

}  // namespace logmill
