#include "client/cluster.h"

#include <atomic>

#include "client/job_file.h"
#include "common/chunk_file.h"
#include "common/program.h"
#include "common/row_stream.h"
#include "common/thread_pool.h"
#include "proto/master.grpc.pb.h"
#include "proto/worker.grpc.pb.h"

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

}  // namespace

std::string FindMaster(const Command& command, bool needed) {
  std::string master = command.master.empty() ? Environment("LOGMILL_MASTER") : command.master;
  if (master.empty() && needed) master = ConfiguredMaster();
  if (master.empty() && needed) {
    Fail(Failure::kUsage,
         "this needs a cluster: give --master HOST:PORT, set LOGMILL_MASTER, or put master = "
         "\"HOST:PORT\" in ~/.config/logmill/config.toml");
  }
  return master;
}

class Cluster::Connection {
 public:
  Connection(const std::string& master, const std::string& tls_folder)
      : address_(CheckedAddress("--master", master)),
        name_("the master at " + master),
        channels_(
            WithContext("cannot reach " + name_, [&] { return LoadCredentials(tls_folder); })) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  Channels& channels() { return channels_; }
  Stub master() { return {channels_.To(Role::kMaster, address_)}; }

  template <typename Request, typename Response>
  Response Ask(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
               const Request& request) {
    Response response;
    Persist([&](Call& call) { return (master().*method)(&call, request, &response); });
    return response;
  }

  void Persist(const std::function<grpc::Status(Call&)>& attempt) {
    const auto give_up =
        std::chrono::steady_clock::now() + (answered_ ? kLaterPatience : kFirstPatience);
    for (bool first = true;; first = false) {
      try {
        Call call(answered_ ? milliseconds(kCallDeadline) : kFirstPatience);
        Check(attempt(call), name_);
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

 private:
  std::string address_;
  std::string name_;
  Channels channels_;
  std::atomic<bool> answered_ = false;
};

Cluster::Cluster(const std::string& master, const std::string& tls_folder)
    : connection_(std::make_unique<Connection>(master, tls_folder)) {}

Cluster::~Cluster() = default;

pb::UploadTerms Cluster::OpenUpload(const std::string& upload) {
  return connection_->Ask(&Stub::OpenUpload, IdOf<pb::UploadId>(upload));
}

void Cluster::AbandonUpload(const std::string& upload) {
  Call call(std::chrono::seconds(1));
  pb::Nothing nothing;
  connection_->master().AbandonUpload(&call, IdOf<pb::UploadId>(upload), &nothing);
}

void Cluster::WriteBlock(const std::string& upload, uint32_t block,
                         const std::vector<ByteBuffer>& chunks) {
  pb::BlockId id;
  id.set_upload(upload);
  id.set_block(block);
  const pb::BlockPlace place = connection_->Ask(&Stub::PlaceBlock, id);

  Call call(kStreamDeadline);
  pb::Worker::Stub worker(connection_->channels().To(Role::kWorker, place.address()));
  pb::BlockReceipt receipt;
  const auto writer = worker.WriteBlock(&call, &receipt);
  pb::BlockChunk chunk;
  chunk.set_upload(upload);
  chunk.set_block(block);
  for (const ByteBuffer& bytes : chunks) {
    chunk.set_text(bytes.text().data(), bytes.size());
    chunk.set_checksum(Checksum(bytes.text()));
    chunk.set_last(&bytes == &chunks.back());
    if (!writer->Write(chunk)) break;
  }
  writer->WritesDone();
  Check(writer->Finish(), fmt::format("the worker {} at {}", place.worker(), place.address()));
}

void Cluster::Submit(const pb::SubmitRequest& request) { connection_->Ask(&Stub::Submit, request); }

pb::Status Cluster::Cancel(const std::string& id) {
  return connection_->Ask(&Stub::Cancel, IdOf<pb::SubmissionId>(id));
}

pb::Status Cluster::Status(const std::string& id) {
  return connection_->Ask(&Stub::GetStatus, IdOf<pb::StatusRequest>(id));
}

pb::Status Cluster::Follow(const std::string& id,
                           const std::function<void(const pb::Status&)>& show) {
  auto request = IdOf<pb::StatusRequest>(id);
  while (request.known().ended_at() == 0) {
    pb::Status status = connection_->Ask(&Stub::GetStatus, request);
    if (status.SerializeAsString() != request.known().SerializeAsString()) show(status);
    *request.mutable_known() = std::move(status);
  }
  return request.known();
}

Outcome Cluster::OutcomeOf(const std::string& id) {
  const pb::Submission submission =
      connection_->Ask(&Stub::GetSubmission, IdOf<pb::SubmissionId>(id));
  return {submission, [this, id, results = submission.results()](int job) {
            std::vector<Run> runs;
            Stub master = connection_->master();
            for (const uint64_t part : results[job].parts()) {
              const auto stream =
                  std::make_shared<RowStream>(master, connection_->name(), id, part);
              runs.push_back(RunOf([stream] { return stream->Next(); }));
            }
            return runs;
          }};
}

std::vector<pb::Status> Cluster::Submissions() {
  std::vector<pb::Status> all;
  connection_->Persist([&](Call& call) {
    all.clear();
    Stub master = connection_->master();
    const auto reader = master.ListSubmissions(&call, {});
    for (pb::Status status; reader->Read(&status);) all.push_back(status);
    return reader->Finish();
  });
  return all;
}

pb::WorkerList Cluster::Workers() { return connection_->Ask(&Stub::ListWorkers, pb::Nothing()); }

}  // namespace logmill
