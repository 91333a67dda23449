#pragma once

#include "master/activity.h"
#include "master/planner.h"
#include "master/scheduler.h"
#include "proto/master.pb.h"

namespace logmill {

// What the owner of a Coordinator must carry out. It saves `picked` and `ended` before it
// sends `orders`.
struct Actions {
  std::vector<std::pair<std::string, pb::Order>> orders;  // For the workers of these names.
  std::vector<std::string> lost_workers;
  std::optional<std::pair<std::string, pb::Pick>> picked;                 // With its submission.
  std::vector<std::pair<std::string, pb::AttemptRecord>> ended_attempts;  // Likewise.
  std::vector<pb::Submission> ended;
};

// Stands between plans and the scheduler: it turns attempts into tasks that a worker can run, and
// reports into results. Like the scheduler it does no I/O, so the master's daemon and the embedded
// client both run it. One thread calls it at a time.
class Coordinator {
 public:
  Coordinator(AttemptId first_attempt, Instant now) : scheduler_(first_attempt, now) {}

  // `submission` has its id and plan, which `stages` are made from. `picks` are what earlier
  // masters saved of it.
  [[nodiscard]] Actions Submit(pb::Submission submission, StagePlan stages,
                               const std::vector<pb::Pick>& picks, Instant submitted_at,
                               Instant now);
  // Throws, and changes nothing, if the report is malformed.
  [[nodiscard]] Actions Finish(const pb::Report& report, Instant now);

  // For the events that need no translating.
  [[nodiscard]] Actions Apply(const Event& event, Instant now);

  void Note(const pb::Headway& headway);

  // Null once the submission has ended. It lasts until the next call.
  [[nodiscard]] const pb::Status* StatusOf(const std::string& id);

  // The status, and the attempts that run or went wrong; if `whole`, all that is known. Nothing
  // once the submission has ended.
  [[nodiscard]] std::optional<pb::Submission> Find(const std::string& id, bool whole, Instant now);
  [[nodiscard]] size_t running() const { return running_.size(); }

  [[nodiscard]] const Scheduler& scheduler() const { return scheduler_; }

 private:
  struct Running {
    pb::Submission record;
    StagePlan plan;
    Activity activity;
    // For each map stage and task, a tally for each job.
    std::map<size_t, std::map<size_t, std::vector<pb::Tally>>> tallies;
  };

  void Carry(const Effects& effects, Instant now, Actions& actions);
  pb::AttemptRecord Record(const Attempt& attempt, pb::AttemptRecord::Fate fate,
                           const std::string& reason, Instant now, Actions& actions);
  static void Book(Running& running, TaskId task, const pb::Report& report);
  static event::Verdict Judge(Running& running, size_t stage);
  [[nodiscard]] pb::Task MakeTask(const Attempt& attempt) const;
  static void UpdateStatus(Running& running, const TaskGraph& graph, bool cancelled);

  Scheduler scheduler_;
  std::map<std::string, Running> running_;
};

}  // namespace logmill
