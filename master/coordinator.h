#pragma once

#include "master/planner.h"
#include "master/scheduler.h"
#include "proto/master.pb.h"

namespace logmill {

// What the owner of a Coordinator must carry out. It saves `ended` before it sends `orders`.
struct Actions {
  std::vector<std::pair<std::string, pb::Order>> orders;  // For the workers of these names.
  std::vector<std::string> lost_workers;
  std::optional<Attempt> finished;
  std::vector<pb::Submission> ended;
};

// Stands between plans and the scheduler: it turns attempts into tasks that a worker can run, and
// reports into results. Like the scheduler it does no I/O, so the master's daemon and the embedded
// client both run it. One thread calls it at a time.
class Coordinator {
 public:
  explicit Coordinator(AttemptId first_attempt) : scheduler_(first_attempt) {}

  // `submission` has its id and plan. Throws, and changes nothing, if the plan is malformed.
  [[nodiscard]] Actions Submit(pb::Submission submission, const BlockHomes& homes_of, Instant now);
  [[nodiscard]] Actions Finish(const pb::Report& report, Instant now);

  // For the events that need no translating.
  [[nodiscard]] Actions Apply(const Event& event, Instant now);

  // Null once the submission has ended.
  [[nodiscard]] const pb::Submission* Find(const std::string& id);

  [[nodiscard]] const Scheduler& scheduler() const { return scheduler_; }

 private:
  struct Running {
    pb::Submission record;
    StagePlan plan;
    // For each map stage and task, a tally for each job.
    std::map<size_t, std::map<size_t, std::vector<pb::Tally>>> tallies;
  };

  void Carry(const Effects& effects, Actions& actions);
  static void Book(Running& running, TaskId task, const pb::Report& report);
  static event::Verdict Judge(Running& running, size_t stage);
  static pb::Task MakeTask(const Running& running, const Effects::Start& start);
  static void UpdateStatus(Running& running, const TaskGraph& graph, bool cancelled);

  Scheduler scheduler_;
  std::map<std::string, Running> running_;
};

}  // namespace logmill
