#include "master/services.h"

#include <thread>

#include "common/chunk_file.h"
#include "common/rpc.h"
#include "proto/master.grpc.pb.h"

namespace logmill {
namespace {

using Context = grpc::ServerContext;
using grpc::Status;

Status SendPart(const Master& master, const pb::PartId& part,
                grpc::ServerWriter<pb::RowChunk>& writer) {
  return Handle([&] {
    const ChunkFile file(master.results().PathOf(part.submission(), part.attempt()));
    ByteBuffer rows;
    pb::RowChunk chunk;
    for (size_t index = part.first_chunk(); index < file.chunks(); ++index) {
      file.Read(index, rows);
      chunk.set_rows(rows.data(), rows.size());
      if (!writer.Write(chunk)) Fail(Failure::kUnavailable, "the reader has gone");
    }
  });
}

Status InStore(Master& master, const std::function<void(FileStore&)>& work) {
  return Handle([&] { master.UseStore(work); });
}

class ForClients final : public pb::MasterForClients::Service {
 public:
  explicit ForClients(Master& master) : master_(master) {}

  Status OpenUpload(Context*, const pb::UploadId* upload, pb::UploadTerms* terms) override {
    return Handle([&] { *terms = master_.OpenUpload(*upload); });
  }
  Status PlaceBlock(Context*, const pb::PlaceRequest* request, pb::WorkerList* workers) override {
    return InStore(master_, [&](FileStore& store) { *workers = store.Place(*request); });
  }
  Status AbandonUpload(Context*, const pb::UploadId* upload, pb::Nothing*) override {
    return InStore(master_, [&](FileStore& store) { store.AbandonUpload(upload->id()); });
  }
  Status CommitFiles(Context*, const pb::FileCommit* commit, pb::Nothing*) override {
    return InStore(master_, [&](FileStore& store) { store.Commit(*commit); });
  }
  Status ListFiles(Context*, const pb::StorePath* path,
                   grpc::ServerWriter<pb::StoredFile>* writer) override {
    std::vector<pb::StoredFile> files;
    Status status = InStore(master_, [&](FileStore& store) { files = store.List(path->path()); });
    for (const pb::StoredFile& file : files) writer->Write(file);
    return status;
  }
  Status RemoveFiles(Context*, const pb::FileList* files, pb::Nothing*) override {
    return InStore(master_, [&](FileStore& store) { store.Remove(*files); });
  }
  Status Submit(Context*, const pb::SubmitRequest* request, pb::Nothing*) override {
    return Handle([&] { master_.Submit(*request); });
  }
  Status ForgetWorker(Context*, const pb::WorkerInfo* worker, pb::Nothing*) override {
    return Handle([&] { master_.ForgetWorker(worker->name()); });
  }
  Status Cancel(Context*, const pb::SubmissionId* id, pb::Status* status) override {
    return Handle([&] { *status = master_.Cancel(id->id()); });
  }
  Status GetStatus(Context*, const pb::StatusRequest* request, pb::Status* status) override {
    return Handle([&] { *status = master_.GetStatus(*request); });
  }
  Status GetSubmission(Context*, const pb::SubmissionId* id, pb::Submission* submission) override {
    return Handle([&] { *submission = master_.GetSubmission(id->id()); });
  }
  Status ReadPart(Context*, const pb::PartId* part,
                  grpc::ServerWriter<pb::RowChunk>* writer) override {
    return SendPart(master_, *part, *writer);
  }
  Status ListSubmissions(Context*, const pb::Nothing*,
                         grpc::ServerWriter<pb::Status>* writer) override {
    return Handle([&] {
      for (const pb::Status& status : master_.ListSubmissions()) writer->Write(status);
    });
  }
  Status ListWorkers(Context*, const pb::Nothing*, pb::WorkerList* list) override {
    return Handle([&] { *list = master_.ListWorkers(); });
  }

 private:
  Master& master_;
};

class ForWorkers final : public pb::MasterForWorkers::Service {
 public:
  explicit ForWorkers(Master& master) : master_(master) {}

  Status Register(Context*, const pb::Registration* registration, pb::Nothing*) override {
    return Handle([&] { master_.Register(*registration); });
  }
  Status Attend(Context* context, const pb::Pulse* pulse, pb::Nothing*) override {
    // A plain handler is not told when its caller goes; it can only look.
    while (!context->IsCancelled()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    return Handle([&] { master_.HangUp(*pulse); });
  }
  Status ReportBlock(Context*, const pb::BlockNews* news, pb::Nothing*) override {
    return InStore(master_, [&](FileStore& store) { store.Note(*news); });
  }
  Status Heartbeat(Context*, const pb::Pulse* pulse, pb::Orders* orders) override {
    return Handle([&] { *orders = master_.Heartbeat(*pulse); });
  }
  Status Finish(Context*, const pb::Report* report, pb::Nothing*) override {
    return Handle([&] { master_.Finish(*report); });
  }
  Status ReadPart(Context*, const pb::PartId* part,
                  grpc::ServerWriter<pb::RowChunk>* writer) override {
    return SendPart(master_, *part, *writer);
  }
  Status WritePart(Context*, grpc::ServerReader<pb::PartChunk>* reader, pb::Nothing*) override {
    return Handle([&] {
      std::optional<ChunkFileWriter> file;
      for (pb::PartChunk chunk; reader->Read(&chunk);) {
        if (!file)
          file.emplace(master_.results().PathOf(chunk.part().submission(), chunk.part().attempt()));
        if (chunk.last()) return file->Finish(/*durable=*/true);
        file->Add(chunk.rows(), Checksum(chunk.rows()));
      }
      Fail(Failure::kUnavailable, "the rows stopped before their end");
    });
  }

 private:
  Master& master_;
};

}  // namespace

struct MasterServer::Parts {
  Parts(Master& served, const std::string& listen, const Credentials& credentials)
      : master(served),
        for_clients(master),
        for_workers(master),
        server(listen, credentials, {&for_clients, &for_workers}) {}

  Master& master;
  ForClients for_clients;
  ForWorkers for_workers;
  Server server;
};

MasterServer::MasterServer(Master& master, const std::string& listen,
                           const Credentials& credentials)
    : parts_(std::make_unique<Parts>(master, listen, credentials)) {}

// Closing the lifelines from this end says nothing about the workers.
MasterServer::~MasterServer() { parts_->master.StopJudgingWorkers(); }

const std::string& MasterServer::address() const { return parts_->server.address(); }

}  // namespace logmill
