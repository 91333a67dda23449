#include "client/cluster.h"

#include <atomic>

#include "client/job_file.h"
#include "common/chunk_file.h"
#include "common/program.h"
#include "common/row_stream.h"
#include "common/thread_pool.h"
#include "proto/master.grpc.pb.h"
#include "proto/worker.grpc.pb.h"
#include "worker/block_reader.h"

namespace logmill {
namespace {

using Stub = pb::MasterForClients::Stub;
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

std::string NameOf(const pb::WorkerInfo& worker) {
  return fmt::format("the worker {} at {}", worker.name(), worker.address());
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
  Connection(const std::string& master, const std::string& tls_folder)
      : address_(CheckedAddress("--master", master)),
        name_("the master at " + master),
        channels_(
            WithContext("cannot reach " + name_, [&] { return LoadCredentials(tls_folder); })) {}

  Channels& channels() { return channels_; }
  Stub master() { return {channels_.To(Role::kMaster, address_)}; }
  pb::Worker::Stub worker(const pb::WorkerInfo& info) {
    return {channels_.To(Role::kWorker, info.address())};
  }

  template <typename Request, typename Response>
  Response Ask(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
               const Request& request) {
    Response response;
    Persist([&](milliseconds deadline) {
      Call call(deadline);
      Check((master().*method)(&call, request, &response), name_);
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
      Check(ReadAll(*(master().*method)(&call, request), all), name_);
    });
    return all;
  }

  // If the master restarts, the run goes on where it was.
  Run ReadPart(const std::string& submission, uint64_t attempt) {
    return [=, this, stream = std::shared_ptr<RowStream>(), chunks = uint64_t{0}]() mutable {
      std::optional<ByteBuffer> block;
      Persist([&](milliseconds /*deadline*/) {
        std::shared_ptr<RowStream> open = std::move(stream);
        Stub stub = master();
        if (!open) open = std::make_shared<RowStream>(stub, name_, submission, attempt, chunks);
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
        answered_ = true;
        return;
      } catch (const Error& error) {
        if (error.kind() != Failure::kUnavailable ||
            std::chrono::steady_clock::now() + kRetryPause >= give_up)
          throw;
        if (first && answered_)
          fmt::print(stderr, "logmill: {}\n  trying again for 5 minutes\n", error.what());
      }
      Pause(kRetryPause, {});
    }
  }

  std::string address_;
  std::string name_;
  Channels channels_;
  std::atomic<bool> answered_ = false;
};

Cluster::Cluster(const std::string& master, std::string tls_folder)
    : master_(master.empty() ? Environment("LOGMILL_MASTER") : master),
      tls_folder_(std::move(tls_folder)) {}

Cluster::~Cluster() = default;

Cluster::Connection& Cluster::connection() {
  const std::lock_guard lock(connecting_);
  if (connection_) return *connection_;
  const std::string master = chosen() ? master_ : ConfiguredMaster();
  if (master.empty()) {
    Fail(Failure::kUsage,
         "this needs a cluster: give --master HOST:PORT, set LOGMILL_MASTER, or put master = "
         "\"HOST:PORT\" in ~/.config/logmill/config.toml");
  }
  return *(connection_ = std::make_unique<Connection>(master, tls_folder_));
}

pb::UploadTerms Cluster::OpenUpload(const pb::UploadId& upload) {
  return connection().Ask(&Stub::OpenUpload, upload);
}

void Cluster::RenewUpload(const pb::UploadId& upload) {
  Call call(kFirstPatience);
  pb::UploadTerms terms;
  connection().master().OpenUpload(&call, upload, &terms);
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
  list.mutable_files()->Add(files.begin(), files.end());
  connection().Ask(&Stub::RemoveFiles, list);
}

void Cluster::Submit(const pb::SubmitRequest& request) { connection().Ask(&Stub::Submit, request); }

pb::Status Cluster::Cancel(const std::string& id) {
  return connection().Ask(&Stub::Cancel, IdOf<pb::SubmissionId>(id));
}

pb::Status Cluster::Status(const std::string& id) {
  return connection().Ask(&Stub::GetStatus, IdOf<pb::StatusRequest>(id));
}

pb::Status Cluster::Follow(const std::string& id,
                           const std::function<void(const pb::Status&)>& show) {
  auto request = IdOf<pb::StatusRequest>(id);
  while (request.known().ended_at() == 0) {
    pb::Status status = connection().Ask(&Stub::GetStatus, request);
    if (status.SerializeAsString() != request.known().SerializeAsString()) show(status);
    *request.mutable_known() = std::move(status);
  }
  return request.known();
}

Outcome Cluster::OutcomeOf(const std::string& id) {
  const pb::Submission submission =
      connection().Ask(&Stub::GetSubmission, IdOf<pb::SubmissionId>(id));
  return {submission, [this, id, results = submission.results()](int job) {
            std::vector<Run> runs;
            for (const uint64_t part : results[job].parts())
              runs.push_back(connection().ReadPart(id, part));
            return runs;
          }};
}

std::vector<pb::Status> Cluster::Submissions() {
  return connection().List(&Stub::ListSubmissions, pb::Nothing());
}

pb::WorkerList Cluster::Workers() { return connection().Ask(&Stub::ListWorkers, pb::Nothing()); }

void Cluster::ForgetWorker(const std::string& name) {
  pb::WorkerInfo worker;
  worker.set_name(name);
  connection().Ask(&Stub::ForgetWorker, worker);
}

void Cluster::WriteBlock(const pb::WorkerInfo& worker, const std::string& upload, uint32_t block,
                         const std::vector<ByteBuffer>& chunks) {
  Call call(kStreamDeadline);
  pb::Receipt receipt;
  const auto writer = connection().worker(worker).WriteBlock(&call, &receipt);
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
  Check(writer->Finish(), NameOf(worker));
}

void Cluster::SealBlocks(const pb::WorkerInfo& worker, const pb::Seal& seal) {
  Call call(kStreamDeadline);
  pb::Receipt receipt;
  Check(connection().worker(worker).SealBlocks(&call, seal, &receipt), NameOf(worker));
}

std::vector<pb::ProbedFile> Cluster::Probe(const pb::WorkerInfo& worker,
                                           const pb::ProbeRequest& request) {
  Call call(kStreamDeadline);
  std::vector<pb::ProbedFile> files;
  Check(ReadAll(*connection().worker(worker).Probe(&call, request), files),
        "it at " + worker.address());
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
