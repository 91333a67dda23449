#include "client/cluster.h"

#include <atomic>

#include "client/config.h"
#include "client/output/progress.h"
#include "common/checksum.h"
#include "common/program.h"
#include "common/row_stream.h"
#include "common/text.h"
#include "common/thread_pool.h"
#include "proto/master.grpc.pb.h"
#include "proto/worker.grpc.pb.h"
#include "worker/block_reader.h"

namespace logmill {
namespace {

using Stub = pb::MasterForClients::Stub;
using WorkerStub = pb::Worker::Stub;
using std::chrono::milliseconds;

constexpr milliseconds kFirstPatience = std::chrono::seconds(3);
constexpr milliseconds kLaterPatience = std::chrono::minutes(5);
constexpr milliseconds kRetryPause(100);

template <typename Id>
Id IdOf(const std::string& id) {
  Id message;
  message.set_id(id);
  return message;
}

template <typename Request>
void AskWorker(const Peer& worker,
               grpc::Status (WorkerStub::*method)(grpc::ClientContext*, const Request&,
                                                  pb::Receipt*),
               const Request& request) {
  DataCall call(worker);
  pb::Receipt receipt;
  worker.Check((WorkerStub(call.channel()).*method)(&call, request, &receipt), call);
}

template <typename Message>
grpc::Status ReadAll(grpc::ClientReader<Message>& reader, std::vector<Message>& all) {
  all.clear();
  for (Message message; reader.Read(&message);) all.push_back(message);
  return reader.Finish();
}

}  // namespace

class Cluster::Connection {
 public:
  Connection(const std::string& address, const std::string& tls_folder, bool patient)
      : channels_(WithContext("cannot reach the master at " + CheckedAddress("--master", address),
                              [&] { return LoadCredentials(tls_folder); })),
        master_(channels_, Role::kMaster, address),
        patient_(patient) {}

  Channels& channels() { return channels_; }
  Stub master() { return {master_.channel()}; }
  Peer worker(const pb::WorkerInfo& info) {
    return {channels_, Role::kWorker, info.address(), info.name()};
  }

  template <typename Request, typename Response>
  Response Ask(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
               const Request& request) {
    Response response;
    Persist([&](milliseconds deadline) {
      Call call(deadline);
      master_.Check((master().*method)(&call, request, &response), call);
    });
    return response;
  }

  template <typename Request, typename Response>
  std::vector<Response> List(std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(
                                 grpc::ClientContext*, const Request&),
                             const Request& request) {
    std::vector<Response> all;
    Persist([&](milliseconds deadline) {
      Call call(deadline);
      master_.Check(ReadAll(*(master().*method)(&call, request), all), call);
    });
    return all;
  }

  pb::Submission Watch(const std::string& id, const Show& show) {
    pb::Submission latest;
    while (latest.status().ended_at() == 0) {
      Persist([&](milliseconds /*deadline*/) {
        Call call(kStreamDeadline);
        const auto reader = master().Watch(&call, IdOf<pb::SubmissionId>(id));
        bool heard = false;
        for (; reader->Read(&latest); heard = true) show(latest);
        // If it breaks after any news, the patience starts again.
        if (const grpc::Status status = reader->Finish(); !heard) master_.Check(status, call);
      });
    }
    return latest;
  }

  // If the master restarts, the run goes on where it was.
  Run ReadPart(const std::string& submission, uint64_t attempt) {
    return [=, this, stream = std::shared_ptr<RowStream<Stub>>(), chunks = uint64_t{0}]() mutable {
      std::optional<ByteBuffer> block;
      Persist([&](milliseconds /*deadline*/) {
        std::shared_ptr<RowStream<Stub>> open = std::move(stream);

        if (!open) open = std::make_shared<RowStream<Stub>>(master_, submission, attempt, chunks);
        block = open->Next();
        stream = std::move(open);
      });
      ++chunks;
      return block;
    };
  }

 private:
  void Persist(const std::function<void(milliseconds deadline)>& attempt) {
    const auto give_up =
        std::chrono::steady_clock::now() + (answered_ ? kLaterPatience : kFirstPatience);
    for (bool first = true;; first = false) {
      try {
        attempt(answered_ ? milliseconds(kCallDeadline) : kFirstPatience);
        answered_ = patient_;
        return;
      } catch (const Error& error) {
        if (error.kind() != Failure::kUnavailable ||
            std::chrono::steady_clock::now() + kRetryPause >= give_up)
          throw;
        if (first && answered_)
          Say(fmt::format("logmill: {}\n  trying again for 5 minutes\n", error.what()));
      }
      Pause(kRetryPause, {});
    }
  }

  Channels channels_;
  Peer master_;
  bool patient_;
  std::atomic<bool> answered_ = false;
};

Cluster::Cluster(const std::string& master, std::string tls_folder)
    : master_(master.empty() ? Environment("LOGMILL_MASTER") : master),
      tls_folder_(std::move(tls_folder)) {}

Cluster::~Cluster() = default;

std::string Cluster::Flags() const {
  return (chosen() ? " --master " + ShellWord(master_) : "") +
         (tls_folder_.empty() ? "" : " --tls " + ShellWord(tls_folder_));
}

Cluster::Connection& Cluster::connection() {
  const std::lock_guard lock(connecting_);
  if (connection_) return *connection_;
  const std::string master = chosen() ? master_ : UserConfig().master;
  if (master.empty()) {
    Fail(Failure::kUsage,
         "this needs a cluster: give --master HOST:PORT, set LOGMILL_MASTER, or put master = "
         "\"HOST:PORT\" in ~/.config/logmill/config.toml");
  }
  return *(connection_ = std::make_unique<Connection>(master, tls_folder_, patient_));
}

void Cluster::OpenUpload(const pb::UploadId& upload) {
  connection().Ask(&Stub::OpenUpload, upload);
}

pb::UploadId Cluster::BeginPut() { return connection().Ask(&Stub::BeginPut, pb::Nothing()); }

void Cluster::RenewUpload(const pb::UploadId& upload) {
  Call call(kFirstPatience);
  pb::Nothing nothing;
  connection().master().OpenUpload(&call, upload, &nothing);
}

void Cluster::AbandonUpload(const pb::UploadId& upload) {
  Call call(std::chrono::seconds(1));
  pb::Nothing nothing;
  connection().master().AbandonUpload(&call, upload, &nothing);
}

pb::WorkerList Cluster::PlaceBlock(const pb::PlaceRequest& request) {
  return connection().Ask(&Stub::PlaceBlock, request);
}

void Cluster::CommitFiles(const pb::FileCommit& commit) {
  connection().Ask(&Stub::CommitFiles, commit);
}

std::vector<pb::StoredFile> Cluster::ListFiles(const std::string& path) {
  pb::StorePath request;
  request.set_path(path);
  return connection().List(&Stub::ListFiles, request);
}

void Cluster::RemoveFiles(const std::vector<pb::StoredFile>& files) {
  pb::FileList list;
  for (const pb::StoredFile& file : files) {
    pb::StoredFile& named = *list.add_files();
    named.set_path(file.path());
    named.set_upload(file.upload());
  }
  connection().Ask(&Stub::RemoveFiles, list);
}

void Cluster::Submit(const pb::SubmitRequest& request) { connection().Ask(&Stub::Submit, request); }

pb::Status Cluster::Cancel(const std::string& id) {
  return connection().Ask(&Stub::Cancel, IdOf<pb::SubmissionId>(id));
}

pb::Submission Cluster::Submission(const std::string& id) {
  return connection().Ask(&Stub::GetSubmission, IdOf<pb::SubmissionId>(id));
}

pb::Submission Cluster::Watch(const std::string& id, const Show& show) {
  return connection().Watch(id, show);
}

Outcome Cluster::OutcomeOf(const pb::Submission& submission) {
  return {submission,
          [this, id = submission.status().id(), results = submission.results()](int job) {
            std::vector<Run> runs;
            for (const uint64_t part : results[job].parts())
              runs.push_back(connection().ReadPart(id, part));
            return runs;
          }};
}

pb::SubmissionList Cluster::Submissions(uint32_t limit, uint64_t before) {
  pb::SubmissionRange range;
  range.set_limit(limit);
  range.set_before(before);
  return connection().Ask(&Stub::ListSubmissions, range);
}

void Cluster::RemoveSubmission(const std::string& id) {
  connection().Ask(&Stub::RemoveSubmission, IdOf<pb::SubmissionId>(id));
}

pb::WorkerList Cluster::Workers() { return connection().Ask(&Stub::ListWorkers, pb::Nothing()); }

void Cluster::ForgetWorker(const std::string& name) {
  pb::WorkerInfo worker;
  worker.set_name(name);
  connection().Ask(&Stub::ForgetWorker, worker);
}

void Cluster::WriteBlock(const pb::WorkerInfo& worker, const std::string& upload, uint32_t block,
                         const std::vector<ByteBuffer>& chunks) {
  const Peer peer = connection().worker(worker);
  DataCall call(peer);
  pb::Receipt receipt;
  const auto writer = WorkerStub(call.channel()).WriteBlock(&call, &receipt);
  pb::BlockChunk chunk;
  chunk.set_upload(upload);
  chunk.set_block(block);
  for (const ByteBuffer& bytes : chunks) {
    chunk.set_bytes(bytes.text().data(), bytes.size());
    chunk.set_checksum(Checksum(bytes.text()));
    chunk.set_last(&bytes == &chunks.back());
    if (!writer->Write(chunk)) break;
  }
  writer->WritesDone();
  peer.Check(writer->Finish(), call);
}

void Cluster::CopyBlock(const pb::WorkerInfo& worker, const pb::BlockSpan& from) {
  AskWorker(connection().worker(worker), &WorkerStub::CopyBlock, from);
}

void Cluster::SealBlocks(const pb::WorkerInfo& worker, const pb::Seal& seal) {
  AskWorker(connection().worker(worker), &WorkerStub::SealBlocks, seal);
}

std::vector<pb::ProbedFile> Cluster::Probe(const pb::WorkerInfo& worker,
                                           const pb::ProbeRequest& request) {
  const Peer peer = connection().worker(worker);
  DataCall call(peer);
  std::vector<pb::ProbedFile> files;
  peer.Check(ReadAll(*WorkerStub(call.channel()).Probe(&call, request), files), call);
  return files;
}

std::unique_ptr<ByteStream> Cluster::Read(const pb::StoredFile& file) {
  return StreamOf(
      {file.bytes().begin(), file.bytes().end()},
      [this, name = "store:" + file.path()](const pb::BlockSpan& span, ByteBuffer& into) {
        FetchSpan(connection().channels(), span, name, {},
                  [&](Text chunk, uint64_t /*checksum*/) { into.Append(chunk); });
      });
}

}  // namespace logmill
