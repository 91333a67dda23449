// What the scheduler is told, and what it answers.
#pragma once

#include <chrono>
#include <variant>

#include "master/task_graph.h"

namespace logmill {

// On any clock that does not jump.
using Instant = std::chrono::milliseconds;

namespace event {

struct WorkerJoined {
  std::string name;
  uint64_t incarnation;
  size_t slots;
};

struct WorkerHeard {
  std::string name;
  uint64_t incarnation;
};

struct Submitted {
  std::string submission;
  std::vector<StageSpec> stages;
};

struct AttemptEnded {
  enum class Outcome {
    kDone,
    kBadInput,   // Fails its stage at once.
    kFailed,     // Costs the task a try.
    kInputLost,  // The outputs on `lost_worker` must be made again.
  };
  AttemptId attempt;
  Outcome outcome;
  std::string error;
  std::string lost_worker;
};

// The answer to `Effects::to_check`. The stages in `refused` must not run.
struct Verdict {
  std::string submission;
  size_t stage;
  std::vector<StageFailure> refused;
};

struct Cancelled {
  std::string submission;
};

struct Tick {};

}  // namespace event

using Event = std::variant<event::WorkerJoined, event::WorkerHeard, event::Submitted,
                           event::AttemptEnded, event::Verdict, event::Cancelled, event::Tick>;

struct Attempt {
  AttemptId id;
  std::string worker;
  std::string submission;
  TaskId task;
};

struct Effects {
  struct Start {
    Attempt attempt;
    std::vector<TaskOutput> inputs;
  };
  struct Ended {
    std::string submission;
    bool cancelled;
    TaskGraph graph;
  };

  std::vector<std::string> lost_workers;
  std::optional<Attempt> picked;  // Its output counts, and no other attempt's.
  bool to_check = false;          // `picked` completed a checked stage.
  std::vector<Attempt> stops;
  std::vector<Start> starts;
  std::vector<Ended> ended;
};

}  // namespace logmill
