#pragma once

#include <atomic>

#include "master/event_log.h"
#include "master/retention.h"
#include "master/store_gate.h"
#include "proto/worker.pb.h"

namespace logmill {

struct MasterOptions {
  Path data_dir;
  Retention retention;
  uint64_t disk_reserve;
};

// The master's state, and what each request does to it. Any thread may call it.
// proto/master.proto says what the requests mean.
class Master {
 public:
  // Takes up the submissions that were running when the last master stopped.
  explicit Master(const MasterOptions& options);

  // Runs `work` on the strand. It may use what does not depend on the catalog.
  void UseStore(const std::function<void(FileStore&)>& work);

  pb::UploadId BeginPut();
  void CommitFiles(const pb::FileCommit& commit);
  void RemoveFiles(const pb::FileList& files);
  std::vector<pb::StoredFile> ListFiles(const std::string& path);

  void OpenUpload(const std::string& upload);
  void Submit(const pb::SubmitRequest& request);
  pb::Status Cancel(const std::string& id);
  // Waits up to a second for the status to differ from `known`.
  pb::Submission AwaitChange(const std::string& id, const pb::Status& known);
  pb::Submission GetSubmission(const std::string& id);
  pb::SubmissionList ListSubmissions(const pb::SubmissionRange& range);
  void RemoveSubmission(const std::string& id);

  pb::WorkerList ListWorkers();
  void ForgetWorker(const std::string& name);
  // These throw unless the certificate of `holder` is the one behind the worker concerned.
  void Register(pb::Registration registration, const std::string& holder, bool may_take_any_name);
  pb::CatalogChanges FollowCatalog(const pb::CatalogPosition& position, const std::string& holder);
  pb::Orders Heartbeat(const pb::Pulse& pulse, const std::string& holder);
  void HangUp(const pb::Pulse& pulse, const std::string& holder);
  void Finish(const pb::Report& report, const std::string& holder);
  void NoteBlock(const pb::BlockNews& news, const std::string& holder);
  // A worker writes only the part of its own attempt, and reads only in a submission that it is at.
  void CheckWriter(const pb::PartId& part, const std::string& holder);
  void CheckReader(const pb::PartId& part, const std::string& holder);

  // The absent workers for whose sake the store cannot be changed, and what one of them answered.
  std::vector<pb::WorkerInfo> MissedWorkers();
  void NoteAllegiance(const std::string& worker, const pb::Allegiance& allegiance);

  void StopJudgingWorkers() { stopping_ = true; }
  void Collect(Metrics& metrics);

  [[nodiscard]] ResultStore& results() { return results_; }

 private:
  // A master that has just started gives the workers that it remembers a moment to come back.
  void AwaitWorkers();
  void CheckHasWorkers() const;

  // These run on the strand.
  void Resume(pb::Submission submission);
  void Tick();
  void AdvanceCatalog();
  void Hear(const pb::Pulse& pulse);
  void Apply(const Event& event);
  void Carry(Actions actions);
  void Save(Actions& actions);
  void SaveEnded(pb::Submission& submission);
  void Address(pb::Task& task) const;
  pb::Submission Lookup(const std::string& id, bool whole);

  const Instant started_;
  std::atomic<bool> stopping_ = false;
  const Retention retention_;
  ResultStore results_;
  SavedState state_;
  std::map<std::string, pb::Submission> unsaved_;  // They have ended, but the disk was full.
  Roster roster_;
  CatalogLeader leader_;
  FileStore store_;
  StoreGate gate_;
  uint64_t announced_ = 0;  // The serial of the last change that the workers were woken for.
  bool was_sure_ = false;
  bool has_led_ = false;
  EventLog log_;
  Coordinator coordinator_;
  Strand strand_;  // Last, so that it stops first.
};

}  // namespace logmill
