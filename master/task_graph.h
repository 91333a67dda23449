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

// Tasks of one kind. Each of them reads what the stages in `needs` made.
struct StageSpec {
  std::vector<size_t> needs;  // Earlier stages.
  // For each task, the workers that can run it; if none is named, any can.
  std::vector<std::vector<std::string>> homes;
  bool durable = false;  // Its outputs outlive the workers that made them.
  bool checked = false;  // What follows it waits for a verdict on it.
};

struct TaskId {
  size_t stage;
  size_t task;
};

struct TaskOutput {
  AttemptId attempt;
  std::string worker;
};

struct StageFailure {
  std::string reason;
  size_t stage;                // Where it began: this stage, or one that it needs.
  std::optional<size_t> task;  // Set if no worker is left that can run it.
};

// The tasks of one submission: which are done, and which could run now.
class TaskGraph {
 public:
  explicit TaskGraph(std::vector<StageSpec> specs);

  // Takes a pending task whose inputs are all there, and that `worker` can run.
  std::optional<TaskId> TakeFor(const std::string& worker);

  void Finish(TaskId id, TaskOutput output);
  void PutBack(TaskId id);
  int CountFailure(TaskId id) { return ++stages_[id.stage].tasks[id.task].failures; }

  // The tasks whose outputs were there become pending, and run again if they are still needed.
  void LoseOutputsOn(const std::string& worker);

  // True once for each checked stage: when it is first complete.
  bool AskVerdict(size_t stage);
  void Approve(size_t stage) { stages_[stage].approved = true; }

  // Fails the stage, and all that need it and are not complete.
  void Fail(const StageFailure& failure);
  void FailStranded(const std::function<bool(const std::string&)>& is_alive, bool any_alive);

  [[nodiscard]] size_t stages() const { return stages_.size(); }
  [[nodiscard]] size_t total(size_t stage) const { return stages_[stage].tasks.size(); }
  [[nodiscard]] size_t done(size_t stage) const { return stages_[stage].done; }
  [[nodiscard]] bool complete(size_t stage) const { return done(stage) == total(stage); }
  [[nodiscard]] bool started(size_t stage) const { return stages_[stage].started; }
  [[nodiscard]] const std::optional<StageFailure>& failure(size_t stage) const {
    return stages_[stage].failure;
  }

  // Whether the stage has work left that some result depends on.
  [[nodiscard]] bool needed(size_t stage) const { return stages_[stage].needed; }
  [[nodiscard]] bool ended() const;

  [[nodiscard]] std::vector<TaskOutput> OutputsOf(size_t stage) const;
  [[nodiscard]] std::vector<TaskOutput> InputsOf(size_t stage) const;

 private:
  struct Task {
    bool pending = false;
    std::optional<TaskOutput> output;
    int failures = 0;
  };

  struct Stage {
    StageSpec spec;
    std::vector<Task> tasks;
    // Pending tasks by home, or under "". A task that another home took is dropped when it is met.
    std::map<std::string, std::deque<size_t>> queues;
    size_t done = 0;
    bool started = false;
    bool needed = false;
    bool asked = false;
    bool approved = false;
    std::optional<StageFailure> failure;
  };

  [[nodiscard]] bool IsReady(const Stage& stage) const;
  void UpdateNeeds();

  std::vector<Stage> stages_;
};

}  // namespace logmill
