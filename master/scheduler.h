#pragma once

#include <set>

#include "master/events.h"

namespace logmill {

inline constexpr Instant kWorkerSilenceLimit = std::chrono::seconds(5);
inline constexpr int kTriesPerTask = 4;

// Decides what runs where. It does no I/O and reads no clock, so any history of failures can be
// replayed. A message about a worker's earlier incarnation, or an attempt that has ended, changes
// nothing.
class Scheduler {
 public:
  // Attempt ids count up from `first_attempt`, so a later master must start above this one's.
  explicit Scheduler(AttemptId first_attempt) : next_attempt_(first_attempt) {}

  [[nodiscard]] Effects Apply(const Event& event, Instant now);

  // Null once the submission has ended.
  [[nodiscard]] const TaskGraph* GraphOf(const std::string& submission) const;
  [[nodiscard]] bool IsAlive(const std::string& worker, uint64_t incarnation) const;
  [[nodiscard]] size_t alive_workers() const { return workers_.size(); }

 private:
  struct Worker {
    uint64_t incarnation;
    size_t free_slots;
    Instant heard;
  };

  struct Submission {
    TaskGraph graph;
    uint64_t arrival;
    size_t running = 0;
    bool cancelled = false;
  };

  void On(const event::WorkerJoined& joined);
  void On(const event::WorkerHeard& heard);
  void On(const event::Submitted& submitted);
  void On(const event::AttemptEnded& ended);
  void On(const event::Verdict& verdict);
  void On(const event::Cancelled& cancelled);
  void On(const event::Tick& tick);

  void Lose(const std::string& worker);
  void Release(const Attempt& attempt);
  void Reconsider();
  bool StartOn(const std::string& name, Worker& worker);

  std::map<std::string, Worker> workers_;  // Those that are alive.
  std::map<std::string, Submission> submissions_;
  std::map<AttemptId, Attempt> attempts_;  // Those that are running.
  AttemptId next_attempt_;
  uint64_t arrivals_ = 0;

  // Of the event in hand.
  Instant now_{};
  Effects effects_;
};

}  // namespace logmill
