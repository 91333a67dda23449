#pragma once

#include <memory>
#include <mutex>

#include "client/outcome.h"
#include "engine/input/byte_stream.h"
#include "proto/master.pb.h"
#include "proto/worker.pb.h"

namespace logmill {

// The client's side of a cluster. It connects when it is first used. A master that cannot be
// reached is tried for 3 seconds, or once it has answered, for 5 minutes. Any thread may call it.
// The files in proto/ say what the calls mean.
class Cluster {
 public:
  // Without a `master`, it goes by LOGMILL_MASTER and then by the configuration file.
  Cluster(const std::string& master, std::string tls_folder);
  ~Cluster();

  // Whether the user asked for a cluster, and did not merely configure one.
  [[nodiscard]] bool chosen() const { return !master_.empty(); }
  // Those with which another command reaches it too, each after a space.
  [[nodiscard]] std::string Flags() const;
  // Before its first use: the master is never tried for longer than 3 seconds.
  void BeImpatient() { patient_ = false; }

  void OpenUpload(const pb::UploadId& upload);
  pb::UploadId BeginPut();
  // These two try once, and never throw.
  void RenewUpload(const pb::UploadId& upload);
  void AbandonUpload(const pb::UploadId& upload);
  pb::WorkerList PlaceBlock(const pb::PlaceRequest& request);

  void CommitFiles(const pb::FileCommit& commit);
  std::vector<pb::StoredFile> ListFiles(const std::string& path);
  void RemoveFiles(const std::vector<pb::StoredFile>& files);

  void Submit(const pb::SubmitRequest& request);
  pb::Status Cancel(const std::string& id);
  pb::Submission Submission(const std::string& id);
  // Calls `show` at each change, and returns the submission when it has ended.
  using Show = std::function<void(const pb::Submission&)>;
  pb::Submission Watch(const std::string& id, const Show& show);
  // The submission must have ended. The outcome reads through this object.
  Outcome OutcomeOf(const pb::Submission& submission);
  pb::SubmissionList Submissions(uint32_t limit, uint64_t before = 0);
  void RemoveSubmission(const std::string& id);
  pb::WorkerList Workers();
  void ForgetWorker(const std::string& name);

  // These go to workers, and are tried once.
  void WriteBlock(const pb::WorkerInfo& worker, const std::string& upload, uint32_t block,
                  const std::vector<ByteBuffer>& chunks);
  void CopyBlock(const pb::WorkerInfo& worker, const pb::BlockSpan& from);
  void SealBlocks(const pb::WorkerInfo& worker, const pb::Seal& seal);
  std::vector<pb::ProbedFile> Probe(const pb::WorkerInfo& worker, const pb::ProbeRequest& request);

  // The file as it was put, from whichever workers have good copies.
  std::unique_ptr<ByteStream> Read(const pb::StoredFile& file);

 private:
  class Connection;
  Connection& connection();

  std::string master_;
  std::string tls_folder_;
  bool patient_ = true;
  std::mutex connecting_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace logmill
