#pragma once

#include <atomic>

#include "master/coordinator.h"
#include "master/file_store.h"
#include "master/result_store.h"
#include "master/strand.h"

namespace logmill {

// The master's state, and what each request does to it. Any thread may call it.
// proto/master.proto says what the requests mean.
class Master {
 public:
  // Takes up the submissions that were running when the last master stopped.
  Master(const Path& data_dir, int64_t keep_results_seconds);

  // Runs `work` on the strand.
  void UseStore(const std::function<void(FileStore&)>& work);

  pb::UploadTerms OpenUpload(const pb::UploadId& upload);
  void Submit(const pb::SubmitRequest& request);
  pb::Status Cancel(const std::string& id);
  pb::Status GetStatus(const pb::StatusRequest& request);
  pb::Submission GetSubmission(const std::string& id);
  std::vector<pb::Status> ListSubmissions();

  pb::WorkerList ListWorkers();
  void ForgetWorker(const std::string& name);
  void Register(const pb::Registration& registration);
  pb::Orders Heartbeat(const pb::Pulse& pulse);
  void HangUp(const pb::Pulse& pulse);
  void StopJudgingWorkers() { stopping_ = true; }
  void Finish(const pb::Report& report);

  [[nodiscard]] const ResultStore& results() const { return results_; }

 private:
  // A master that has just started gives the workers that it remembers a moment to come back.
  void AwaitWorkers();

  // These run on the strand.
  void Tick();
  void Apply(const Event& event);
  void Carry(Actions actions);
  void Save(const Actions& actions);
  void Address(pb::Task& task) const;
  pb::Submission Lookup(const std::string& id);

  const Instant started_;
  std::atomic<bool> stopping_ = false;
  File data_dir_;
  int64_t keep_results_seconds_;
  SavedState state_;
  ResultStore results_;
  Roster roster_;
  FileStore store_;
  Coordinator coordinator_;
  Strand strand_;  // Last, so that it stops first.
};

}  // namespace logmill
