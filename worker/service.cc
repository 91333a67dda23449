#include "worker/service.h"

#include "worker/block_keeper.h"

namespace logmill {

grpc::Status WorkerService::WriteBlock(Context* context, grpc::ServerReader<pb::BlockChunk>* reader,
                                       pb::Receipt*) {
  return Handle(context, {Role::kClient}, [&] {
    pb::BlockChunk chunk;
    const auto read = [&] {
      if (!reader->Read(&chunk)) Fail(Failure::kUnavailable, "a block stopped before its end");
    };
    read();
    blocks_.Write(BlockIdOf(chunk.upload(), chunk.block()), /*sealed=*/false,
                  [&](const BlockStore::AddChunk& add) {
                    add(chunk.bytes(), chunk.checksum());
                    while (!chunk.last()) {
                      read();
                      add(chunk.bytes(), chunk.checksum());
                    }
                  });
  });
}

grpc::Status WorkerService::CopyBlock(Context* context, const pb::BlockSpan* from, pb::Receipt*) {
  return Handle(context, {Role::kClient},
                [&] { CopyInto(blocks_, channels_, *from, /*sealed=*/false, {}); });
}

grpc::Status WorkerService::SealBlocks(Context* context, const pb::Seal* seal, pb::Receipt*) {
  return Handle(context, {Role::kClient}, [&] {
    for (const uint32_t block : seal->blocks()) blocks_.Seal(BlockIdOf(seal->upload(), block));
  });
}

grpc::Status WorkerService::ReadBlock(Context* context, const pb::BlockSpan* span,
                                      grpc::ServerWriter<pb::BlockChunk>* writer) {
  return Handle(context, {Role::kClient, Role::kWorker}, [&] {
    ByteBuffer bytes;
    pb::BlockChunk chunk;
    blocks_.Read(BlockIdOf(span->upload(), span->block()), span->first(), span->count(), bytes,
                 [&] {
                   chunk.set_bytes(bytes.data(), bytes.size());
                   chunk.set_checksum(Checksum(bytes.text()));
                   if (!writer->Write(chunk)) Fail(Failure::kUnavailable, "the reader has gone");
                 });
  });
}

grpc::Status WorkerService::Probe(Context* context, const pb::ProbeRequest* request,
                                  grpc::ServerWriter<pb::ProbedFile>* writer) {
  return Handle(context, {Role::kClient}, [&] {
    for (const pb::ProbedFile& file : logs_.Probe(*request)) writer->Write(file);
  });
}

grpc::Status WorkerService::Shuffle(Context* context, const pb::ShuffleRequest* request,
                                    grpc::ServerWriter<pb::ShuffleChunk>* writer) {
  constexpr size_t kChunkSize = 512 << 10;
  return Handle(context, {Role::kWorker}, [&] {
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

grpc::Status WorkerService::GetAllegiance(Context* context, const pb::Receipt*,
                                          pb::Allegiance* allegiance) {
  return Handle(context, {Role::kMaster}, [&] { *allegiance = allegiance_(); });
}

}  // namespace logmill
