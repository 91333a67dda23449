#pragma once

#include <random>
#include <set>
#include <stdexcept>

#include "master/scheduler.h"

namespace logmill {

// A cluster around the real scheduler, with a network that loses, repeats and reorders messages,
// workers that crash, freeze, drain and fail, and a master that restarts. All follows from the
// seed.
class World {
 public:
  explicit World(uint64_t seed);

  // Throws if a split counts other than once, a job never ends, or a job fails without cause.
  void Play();

  [[nodiscard]] size_t succeeded() const { return succeeded_; }

 private:
  // Which splits went into some output, and how often.
  using Splits = std::multiset<size_t>;

  struct Order {
    Attempt attempt;
    uint64_t incarnation;
    std::vector<TaskOutput> inputs;
  };

  struct Host {
    std::string name;
    size_t slots = 1;
    bool up = true;
    bool draining = false;
    uint64_t incarnation = 0;
    Instant frozen_until{};
    std::map<AttemptId, Splits> outputs;
    std::set<AttemptId> running;
  };

  struct Job {
    std::vector<StageSpec> stages;
    std::map<TaskId, TaskOutput> saved_picks;
    bool refused = false;
    int failures = 0;
    bool cancelled = false;
    bool excused = false;  // It met a fault that may rightly fail it.
    bool ended = false;
  };

  bool Chance(uint64_t one_in) { return random_() % one_in == 0; }
  size_t Below(size_t limit) { return random_() % limit; }
  void After(int most_milliseconds, std::function<void()> action);
  void Send(const std::function<void()>& delivery);

  void Submit(const std::string& id);
  event::Verdict VerdictOn(const std::string& id, size_t stage);
  void Tell(const Event& event);
  void Check(const Effects::Ended& ended);
  void Beat(Host& host);
  void Run(Host& host, const Order& order);
  event::AttemptEnded Compute(Host& host, const Order& order);
  void Strike();
  void RestartMaster();
  void ExcuseAll();

  std::mt19937_64 random_;
  Instant now_{};
  std::multimap<Instant, std::function<void()>> agenda_;
  bool stormy_ = true;
  int strikes_ = 0;
  uint64_t incarnations_ = 0;
  std::map<std::string, Host> hosts_;

  uint64_t epoch_ = 0;
  std::optional<Scheduler> scheduler_;
  std::map<std::string, Job> jobs_;
  std::map<AttemptId, Splits> delivered_;
  std::set<AttemptId> started_;
  size_t succeeded_ = 0;
};

}  // namespace logmill
