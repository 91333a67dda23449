#include "master/services.h"

#include "common/chunk_file.h"
#include "common/fault_point.h"
#include "common/ids.h"
#include "common/rpc.h"
#include "master/lookout.h"
#include "proto/master.grpc.pb.h"

namespace logmill {
namespace {

using Context = grpc::ServerContext;
using grpc::Status;

void SendPart(Master& master, const pb::PartId& part, grpc::ServerWriter<pb::RowChunk>& writer) {
  const std::shared_ptr<void> reading = master.results().Read(CheckedId(part.submission()));
  const Path path = master.results().PathOf(part.submission(), part.attempt());
  if (!std::filesystem::exists(path))
    Fail(Failure::kBadInput, "the master no longer has the rows of {}", part.submission());
  const ChunkFile file(path);
  ByteBuffer rows;
  pb::RowChunk chunk;
  for (size_t index = part.first_chunk(); index < file.chunks(); ++index) {
    file.Read(index, rows);
    chunk.set_rows(rows.data(), rows.size());
    if (!writer.Write(chunk)) Fail(Failure::kUnavailable, "the reader has gone");
  }
}

class ForClients final : public pb::MasterForClients::Service {
 public:
  explicit ForClients(Master& master) : master_(master) {}

  Status OpenUpload(Context* call, const pb::UploadId* upload, pb::Nothing*) override {
    return Serve(call, [&] { master_.OpenUpload(upload->id()); });
  }
  Status BeginPut(Context* call, const pb::Nothing*, pb::UploadId* upload) override {
    return Serve(call, [&] { *upload = master_.BeginPut(); });
  }
  Status PlaceBlock(Context* call, const pb::PlaceRequest* request,
                    pb::WorkerList* workers) override {
    return InStore(call, [&](FileStore& store) { *workers = store.Place(*request); });
  }
  Status AbandonUpload(Context* call, const pb::UploadId* upload, pb::Nothing*) override {
    return InStore(call, [&](FileStore& store) { store.AbandonUpload(upload->id()); });
  }
  Status CommitFiles(Context* call, const pb::FileCommit* commit, pb::Nothing*) override {
    return Serve(call, [&] { master_.CommitFiles(*commit); });
  }
  Status ListFiles(Context* call, const pb::StorePath* path,
                   grpc::ServerWriter<pb::StoredFile>* writer) override {
    return Serve(call, [&] {
      for (const pb::StoredFile& file : master_.ListFiles(path->path())) writer->Write(file);
    });
  }
  Status RemoveFiles(Context* call, const pb::FileList* files, pb::Nothing*) override {
    return Serve(call, [&] { master_.RemoveFiles(*files); });
  }
  Status Submit(Context* call, const pb::SubmitRequest* request, pb::Nothing*) override {
    return Serve(call, [&] { master_.Submit(*request); });
  }
  Status ForgetWorker(Context* call, const pb::WorkerInfo* worker, pb::Nothing*) override {
    return Serve(call, [&] { master_.ForgetWorker(worker->name()); });
  }
  Status Cancel(Context* call, const pb::SubmissionId* id, pb::Status* status) override {
    return Serve(call, [&] { *status = master_.Cancel(id->id()); });
  }
  Status Watch(Context* call, const pb::SubmissionId* id,
               grpc::ServerWriter<pb::Submission>* writer) override {
    return Serve(call, [&] {
      for (pb::Submission latest; latest.status().ended_at() == 0;) {
        latest = master_.AwaitChange(id->id(), latest.status());
        if (!writer->Write(latest)) Fail(Failure::kUnavailable, "the watcher has gone");
      }
    });
  }
  Status GetSubmission(Context* call, const pb::SubmissionId* id,
                       pb::Submission* submission) override {
    return Serve(call, [&] { *submission = master_.GetSubmission(id->id()); });
  }
  Status ReadPart(Context* call, const pb::PartId* part,
                  grpc::ServerWriter<pb::RowChunk>* writer) override {
    return Serve(call, [&] { SendPart(master_, *part, *writer); });
  }
  Status ListSubmissions(Context* call, const pb::SubmissionRange* range,
                         pb::SubmissionList* list) override {
    return Serve(call, [&] { *list = master_.ListSubmissions(*range); });
  }
  Status RemoveSubmission(Context* call, const pb::SubmissionId* id, pb::Nothing*) override {
    return Serve(call, [&] { master_.RemoveSubmission(id->id()); });
  }
  Status ListWorkers(Context* call, const pb::Nothing*, pb::WorkerList* list) override {
    return Serve(call, [&] { *list = master_.ListWorkers(); });
  }

 private:
  static Status Serve(Context* call, const std::function<void()>& body) {
    return Handle(call, {Role::kClient}, body);
  }
  Status InStore(Context* call, const std::function<void(FileStore&)>& work) {
    return Serve(call, [&] { master_.UseStore(work); });
  }

  Master& master_;
};

class ForWorkers final : public pb::MasterForWorkers::Service {
 public:
  explicit ForWorkers(Master& master) : master_(master) {}

  Status Register(Context* call, const pb::Registration* registration, pb::Nothing*) override {
    // The credentials of one user on one machine have every role, and serve any number of workers.
    return Serve(call, [&] {
      master_.Register(*registration, CallerOf(call), CallerHas(call, Role::kMaster));
    });
  }
  Status FollowCatalog(Context* call, const pb::CatalogPosition* position,
                       pb::CatalogChanges* changes) override {
    return Serve(call, [&] { *changes = master_.FollowCatalog(*position, CallerOf(call)); });
  }
  Status Attend(Context* call, grpc::ServerReader<pb::Pulse>* reader, pb::Nothing*) override {
    return Serve(call, [&] {
      pb::Pulse pulse;
      while (reader->Read(&pulse)) {
      }
      master_.HangUp(pulse, CallerOf(call));
    });
  }
  Status ReportBlock(Context* call, const pb::BlockNews* news, pb::Nothing*) override {
    return Serve(call, [&] { master_.NoteBlock(*news, CallerOf(call)); });
  }
  Status Heartbeat(Context* call, const pb::Pulse* pulse, pb::Orders* orders) override {
    return Serve(call, [&] { *orders = master_.Heartbeat(*pulse, CallerOf(call)); });
  }
  Status Finish(Context* call, const pb::Report* report, pb::Nothing*) override {
    return Serve(call, [&] { master_.Finish(*report, CallerOf(call)); });
  }
  Status ReadPart(Context* call, const pb::PartId* part,
                  grpc::ServerWriter<pb::RowChunk>* writer) override {
    return Serve(call, [&] {
      master_.CheckReader(*part, CallerOf(call));
      SendPart(master_, *part, *writer);
    });
  }
  Status WritePart(Context* call, grpc::ServerReader<pb::PartChunk>* reader,
                   pb::Nothing*) override {
    return Serve(call, [&] {
      std::optional<ChunkFileWriter> file;
      for (pb::PartChunk chunk; reader->Read(&chunk);) {
        if (!file) {
          master_.CheckWriter(chunk.part(), CallerOf(call));
          file.emplace(master_.results().PathOf(chunk.part().submission(), chunk.part().attempt()));
        }
        if (chunk.last()) {
          file->Finish(/*durable=*/true);
          return FaultPoint("master-wrote-part");
        }
        master_.results().CheckRoom(chunk.rows().size());
        file->Add(chunk.rows(), Checksum(chunk.rows()));
      }
      Fail(Failure::kUnavailable, "the rows stopped before their end");
    });
  }

 private:
  static Status Serve(Context* call, const std::function<void()>& body) {
    return Handle(call, {Role::kWorker}, body);
  }

  Master& master_;
};

}  // namespace

struct MasterServer::Parts {
  Parts(Master& served, const std::string& listen, const Credentials& credentials)
      : master(served),
        for_clients(master),
        for_workers(master),
        server(listen, credentials, {&for_clients, &for_workers}),
        lookout(master, credentials) {}

  Master& master;
  ForClients for_clients;
  ForWorkers for_workers;
  Server server;
  Lookout lookout;
};

MasterServer::MasterServer(Master& master, const std::string& listen,
                           const Credentials& credentials)
    : parts_(std::make_unique<Parts>(master, listen, credentials)) {}

// Closing the lifelines from this end says nothing about the workers.
MasterServer::~MasterServer() { parts_->master.StopJudgingWorkers(); }

const std::string& MasterServer::address() const { return parts_->server.address(); }

}  // namespace logmill
