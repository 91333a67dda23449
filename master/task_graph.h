#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace logmill {

using AttemptId = uint64_t;
using Workers = std::vector<std::string>;

struct TaskSpec {
  Workers homes;        // Where its input is. If none is named, any worker can run it.
  bool pinned = false;  // If its homes are gone it fails; otherwise it tries from elsewhere.
};

// Tasks of one kind. Each of them reads what the stages in `needs` made.
struct StageSpec {
  std::vector<size_t> needs;  // Earlier stages.
  std::vector<TaskSpec> tasks;
  bool durable = false;  // Its outputs outlive the workers that made them.
  bool checked = false;  // What follows it waits for a verdict on it.
};

struct TaskId {
  size_t stage;
  size_t task;
  auto operator<=>(const TaskId&) const = default;
};

struct TaskOutput {
  AttemptId attempt;
  std::string worker;
};

struct StageFailure {
  std::string reason;
  size_t stage;                // Where it began: this stage, or one that it needs.
  std::optional<size_t> task;  // Set if the reason is about the input of one task.
};

// What has gone wrong with a task so far.
struct Setbacks {
  Workers failed_on;
  int inputs_lost = 0;
  int workers_killed = 0;
};

// The tasks of one submission: which are done, and which could run now.
class TaskGraph {
 public:
  explicit TaskGraph(std::vector<StageSpec> specs);

  // Takes a pending task whose inputs are all there, and that `worker` should run.
  std::optional<TaskId> TakeFor(const std::string& worker);

  void Finish(TaskId id, TaskOutput output);

  // Makes a task pending. With `only`, it waits for one of those, until the next Reroute.
  void PutBack(TaskId id, const Workers& only = {});

  // The tasks whose outputs were there become pending, and run again if they are still needed.
  void LoseOutputsOn(const std::string& worker);

  // Deals with the pending tasks that wait for workers that will not come.
  void Reroute(const std::function<bool(const std::string&)>& may_come, bool any_may_come);

  // True once for each checked stage: when it is first complete.
  bool AskVerdict(size_t stage);
  void Approve(size_t stage) { stages_[stage].approved = stages_[stage].asked = true; }

  // Fails the stage, and all that need it and are not complete.
  void Fail(const StageFailure& failure);

  [[nodiscard]] const Workers& homes(TaskId id) const {
    return stages_[id.stage].spec.tasks[id.task].homes;
  }
  [[nodiscard]] Setbacks& setbacks(TaskId id) { return setbacks_[id]; }

  [[nodiscard]] size_t total(size_t stage) const { return stages_[stage].tasks.size(); }
  [[nodiscard]] size_t done(size_t stage) const { return stages_[stage].done; }
  [[nodiscard]] bool complete(size_t stage) const { return done(stage) == total(stage); }
  [[nodiscard]] bool started(size_t stage) const { return stages_[stage].started; }
  [[nodiscard]] const std::optional<StageFailure>& failure(size_t stage) const {
    return stages_[stage].failure;
  }

  // Whether the stage has work left that some result depends on; and also all its inputs.
  [[nodiscard]] bool needed(size_t stage) const { return stages_[stage].needed; }
  [[nodiscard]] bool ready(size_t stage) const;
  [[nodiscard]] bool ended() const;

  // The outputs that the tasks of a stage read, in the order of the tasks that made them.
  [[nodiscard]] std::vector<TaskOutput> InputsOf(size_t stage) const;

 private:
  struct Task {
    bool pending = false;
    uint32_t ticket = 0;  // Queue entries from before the last PutBack have another, and are void.
    std::optional<TaskOutput> output;
  };

  struct Stage {
    StageSpec spec;
    std::vector<Task> tasks;
    // Pending tasks and their tickets, under each worker that may take them, or under "" for any.
    std::map<std::string, std::deque<std::pair<size_t, uint32_t>>> queues;
    size_t done = 0;
    bool started = false;
    bool needed = false;
    bool asked = false;
    bool approved = false;
    std::optional<StageFailure> failure;
  };

  void UpdateNeeds();

  std::vector<Stage> stages_;
  std::map<TaskId, Setbacks> setbacks_;
};

}  // namespace logmill
