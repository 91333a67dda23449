#pragma once

#include "master/catalog.h"
#include "master/coordinator.h"
#include "master/history.h"
#include "master/result_store.h"
#include "master/roster.h"
#include "master/strand.h"

namespace logmill {

// The master's state, and what each request does to it. Any thread may call it.
// proto/master.proto says what the requests mean.
class Master {
 public:
  Master(const Path& data_dir, int64_t keep_results_seconds);

  pb::UploadTerms OpenUpload(const std::string& upload);
  pb::BlockPlace PlaceBlock(const pb::BlockId& block);
  void AbandonUpload(const std::string& upload);

  void Submit(const pb::SubmitRequest& request);
  pb::Status Cancel(const std::string& id);
  pb::Status GetStatus(const pb::StatusRequest& request);
  pb::Submission GetSubmission(const std::string& id);
  std::vector<pb::Status> ListSubmissions();
  pb::WorkerList ListWorkers();

  pb::Welcome Register(const pb::Registration& registration);
  pb::Orders Heartbeat(const pb::Pulse& pulse);
  void Finish(const pb::Report& report);

  [[nodiscard]] const ResultStore& results() const { return results_; }

 private:
  // These run on the strand.
  void Tick();
  void Carry(Actions actions);
  void Save(const pb::Submission& submission);
  void Broadcast(const pb::Order& order);
  void DropUpload(const std::string& upload);
  std::vector<std::string> LiveWorkers() const;
  pb::Submission Lookup(const std::string& id);

  File data_dir_;
  int64_t keep_results_seconds_;
  History history_;
  ResultStore results_;
  Coordinator coordinator_;
  Catalog catalog_;
  Roster roster_;
  Strand strand_;  // Last, so that it stops first.
};

}  // namespace logmill
