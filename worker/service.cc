#include "worker/service.h"

#include "common/rpc.h"

namespace logmill {

grpc::Status WorkerService::WriteBlock(grpc::ServerContext* /*context*/,
                                       grpc::ServerReader<pb::BlockChunk>* reader,
                                       pb::BlockReceipt* /*receipt*/) {
  return Handle([&] {
    std::optional<ChunkFileWriter> file;
    for (pb::BlockChunk chunk; reader->Read(&chunk);) {
      if (Checksum(chunk.text()) != chunk.checksum())
        Fail(Failure::kSystem, "a block arrived damaged");
      if (!file) file.emplace(blocks_.Prepare(chunk.upload(), chunk.block()));
      file->Add(chunk.text(), chunk.checksum());
      if (!chunk.last()) continue;
      file->Finish(/*durable=*/false);  // The client still has the file.
      return blocks_.Recount(chunk.upload());
    }
    Fail(Failure::kUnavailable, "a block stopped before its end");
  });
}

grpc::Status WorkerService::Shuffle(grpc::ServerContext* /*context*/,
                                    const pb::ShuffleRequest* request,
                                    grpc::ServerWriter<pb::ShuffleChunk>* writer) {
  constexpr size_t kChunkSize = 512 << 10;
  return Handle([&] {
    pb::ShuffleChunk chunk;
    size_t size = 0;
    const auto send = [&] {
      if (!writer->Write(chunk)) Fail(Failure::kUnavailable, "the reducer has gone");
      chunk.Clear();
      size = 0;
    };
    shuffle_.ForEachPage(*request, [&](uint32_t partition, Text records) {
      pb::ShuffleChunk::Page& page = *chunk.add_pages();
      page.set_partition(partition);
      page.set_records(records.data(), records.size());
      if ((size += records.size()) >= kChunkSize) send();
    });
    send();
  });
}

}  // namespace logmill
