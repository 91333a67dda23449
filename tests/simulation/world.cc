#include "tests/simulation/world.h"

#include <algorithm>
#include <utility>

namespace logmill {
namespace {

using Outcome = event::AttemptEnded::Outcome;

constexpr Instant kStorm(12'000);
constexpr Instant kLongestCalm(300'000);

void Require(bool condition, const std::string& otherwise) {
  if (!condition) throw std::logic_error(otherwise);
}

}  // namespace

World::World(uint64_t seed) : random_(seed) {
  for (size_t i = 0, count = 1 + Below(4); i < count; ++i) {
    const std::string name = "w" + std::to_string(i);
    Host& host = hosts_[name];
    host.name = name;
    host.slots = 1 + Below(2);
    host.incarnation = ++incarnations_;
  }
  RestartMaster();
  for (size_t job = 1 + Below(3); job > 0; --job)
    After(3000, [this, job] { Submit(std::to_string(job)); });
  for (size_t faults = Below(7); faults > 0; --faults) After(9000, [this] { Strike(); });
}

void World::Play() {
  for (auto& [name, host] : hosts_) Beat(host);
  const auto all_ended = [&] {
    return std::ranges::all_of(jobs_, [](const auto& job) { return job.second.ended; });
  };
  for (Instant tick{}; tick <= Instant(3000) || !all_ended(); tick += Instant(250)) {
    while (!agenda_.empty() && agenda_.begin()->first <= tick) {
      auto next = agenda_.extract(agenda_.begin());
      now_ = next.key();
      next.mapped()();
    }
    now_ = tick;
    stormy_ = now_ < kStorm;
    Tell(event::Tick{});
    Require(now_ < kStorm + kLongestCalm, "a job never ends");
  }
}

void World::After(int most_milliseconds, std::function<void()> action) {
  agenda_.emplace(now_ + Instant(1 + Below(most_milliseconds)), std::move(action));
}

// Senders repeat a message until it is answered, so one that is lost is one that comes late.
void World::Send(const std::function<void()>& delivery) {
  After(stormy_ && Chance(10) ? 3000 : 20, delivery);
  if (stormy_ && Chance(10)) After(8000, delivery);
}

// A scan, sometimes a regroup, a reduce; then a job that reads that result.
void World::Submit(const std::string& id) {
  Job& job = jobs_[id];
  job.refused = Chance(20);
  std::vector<TaskSpec> splits(1 + Below(8));
  for (TaskSpec& split : splits) {
    std::set<std::string> homes;
    for (size_t copies = Below(3); copies > 0; --copies)
      homes.insert("w" + std::to_string(Below(hosts_.size())));
    split = {{homes.begin(), homes.end()}, homes.size() == 1 && Chance(2)};
  }
  const std::vector<TaskSpec> reducers(1 + Below(3));
  const auto add = [&](bool durable, bool checked) {
    job.stages.push_back({{job.stages.size() - 1}, reducers, durable, checked});
  };
  job.stages.push_back({{}, splits, false, true});
  if (Chance(2)) add(false, false);
  add(true, false);
  add(false, true);
  add(true, false);
  job.excused = strikes_ > 1;
  Tell(event::Submitted{id, job.stages, {}, {}});
}

event::Verdict World::VerdictOn(const std::string& id, size_t stage) {
  event::Verdict verdict{id, stage, {}};
  if (jobs_.at(id).refused) verdict.refused.push_back({"refused", stage + 1, std::nullopt});
  return verdict;
}

void World::Tell(const Event& event) {
  const Effects effects = scheduler_->Apply(event, now_);
  if (const std::optional<Attempt>& picked = effects.picked) {
    Job& job = jobs_.at(picked->submission);
    Require(!job.stages[picked->task.stage].durable || !job.saved_picks.contains(picked->task),
            "a result was made twice");
    job.saved_picks[picked->task] = {picked->id, picked->worker};
  }
  for (const Attempt& attempt : effects.stops) {
    Send([this, attempt] { hosts_.at(attempt.worker).running.erase(attempt.id); });
  }
  for (const Attempt& attempt : effects.starts) {
    Require(started_.insert(attempt.id).second, "an attempt's id was used twice");
    Require(!jobs_.at(attempt.submission).ended, "a job ran after it had ended");
    const TaskSpec& spec =
        jobs_.at(attempt.submission).stages[attempt.task.stage].tasks[attempt.task.task];
    Require(!spec.pinned || spec.homes[0] == attempt.worker,
            "a worker was to read another's own log");
    Host& host = hosts_.at(attempt.worker);
    const bool current = scheduler_->IsAlive(host.name, host.incarnation);
    const Order order{attempt, current ? host.incarnation : 0,
                      scheduler_->GraphOf(attempt.submission)->InputsOf(attempt.task.stage)};
    Send([this, &host, order] { Run(host, order); });
  }
  for (const Effects::Ended& ended : effects.ended) Check(ended);
  if (effects.to_check) Tell(VerdictOn(effects.picked->submission, effects.picked->task.stage));
}

void World::Check(const Effects::Ended& ended) {
  Job& job = jobs_.at(ended.submission);
  Require(!std::exchange(job.ended, true), "a job ended twice");
  Require(ended.cancelled == job.cancelled,
          "a job was cancelled, or not, against its client's word");
  const size_t last = job.stages.size() - 1;
  if (const std::optional<StageFailure>& failure = ended.graph.failure(last)) {
    return Require(job.refused || job.excused, "a job failed without cause: " + failure->reason);
  }
  if (ended.cancelled) return;
  Require(!job.refused, "a refused job succeeded");
  Splits counted;
  for (size_t task = 0; task < job.stages[last].tasks.size(); ++task) {
    Require(job.saved_picks.contains({last, task}), "a result lacks a part");
    const Splits& part = delivered_.at(job.saved_picks.at({last, task}).attempt);
    counted.insert(part.begin(), part.end());
  }
  Splits each_once;
  for (size_t split = 0; split < job.stages[0].tasks.size(); ++split) each_once.insert(split);
  Require(counted == each_once, "a split did not count exactly once");
  ++succeeded_;
}

// Heartbeats and registrations come in order, as they do over one connection.
void World::Beat(Host& host) {
  After(900, [this, &host] { Beat(host); });
  if (!host.up || now_ < host.frozen_until) return;
  if (!scheduler_->IsAlive(host.name, host.incarnation)) {
    host.incarnation = ++incarnations_;
    host.running.clear();
    Tell(event::WorkerJoined{host.name, host.incarnation, host.slots});
  }
  Tell(event::WorkerHeard{host.name, host.incarnation, host.draining});
  if (host.draining && scheduler_->MayLeave(host.name)) {
    host.draining = false;
    host.outputs.clear();
    Tell(event::WorkerHungUp{host.name, host.incarnation});
  }
}

void World::Run(Host& host, const Order& order) {
  if (!host.up || host.incarnation != order.incarnation ||
      !host.running.insert(order.attempt.id).second)
    return;
  const Instant start = std::max(now_, host.frozen_until);
  agenda_.emplace(start + Instant(Below(stormy_ && Chance(15) ? 6000 : 400)), [this, &host, order] {
    if (!host.running.contains(order.attempt.id)) return;
    Send([this, report = Compute(host, order)] { Tell(report); });
  });
}

event::AttemptEnded World::Compute(Host& host, const Order& order) {
  const Attempt& attempt = order.attempt;
  Job& job = jobs_.at(attempt.submission);
  const StageSpec& stage = job.stages[attempt.task.stage];
  if (stormy_ && Chance(50)) {
    job.excused |= ++job.failures >= 4;
    return {attempt.id, Outcome::kFailed, "disk full", ""};
  }
  Splits splits;
  if (stage.needs.empty()) splits.insert(attempt.task.task);
  for (const TaskOutput& input : order.inputs) {
    const Host& holder = hosts_.at(input.worker);
    const bool durable = job.stages[stage.needs[0]].durable;
    if (!durable && (!holder.up || !holder.outputs.contains(input.attempt))) {
      return {attempt.id, Outcome::kInputLost, "an input is gone", input.worker};
    }
    for (const size_t split : (durable ? delivered_ : holder.outputs).at(input.attempt)) {
      if (split % stage.tasks.size() == attempt.task.task) splits.insert(split);
    }
  }
  (stage.durable ? delivered_ : host.outputs)[attempt.id] = splits;
  return {attempt.id, Outcome::kDone, "", ""};
}

// Any one fault must be survived. From the second on, a job may fail, but never go wrong.
void World::Strike() {
  Host& host = hosts_.at("w" + std::to_string(Below(hosts_.size())));
  const size_t kind = Below(6);
  if (kind == 0) return RestartMaster();
  if (kind == 1 && !jobs_.empty()) {
    auto& [id, job] = *jobs_.begin();
    job.cancelled |= !job.ended;
    return Tell(event::Cancelled{id});
  }
  if (++strikes_ > 1) ExcuseAll();
  if (kind == 2) {
    host.frozen_until = now_ + Instant(Below(7000));
  } else if (kind == 3) {
    host.draining = true;
  } else if (host.up) {
    host.up = false;
    host.outputs.clear();
    host.running.clear();
    // A power cut closes no connection.
    if (kind == 4)
      Send([this, name = host.name, was = host.incarnation] {
        Tell(event::WorkerHungUp{name, was});
      });
    host.incarnation = ++incarnations_;
    if (strikes_ == 1 || !Chance(3))
      After(strikes_ == 1 ? 3000 : 20'000, [&host] { host.up = true; });
  }
}

// Only what the master saved is left: the submissions, and the attempts that it picked.
void World::RestartMaster() {
  scheduler_.emplace(++epoch_ << 32, now_);
  for (auto& [id, job] : jobs_) {
    if (job.ended) continue;
    event::Submitted restored{id, job.stages, job.saved_picks, {}};
    for (size_t stage = 0; stage < job.stages.size(); ++stage) {
      const auto picks = std::ranges::count(job.saved_picks, stage,
                                            [](const auto& pick) { return pick.first.stage; });
      if (job.stages[stage].checked &&
          static_cast<size_t>(picks) == job.stages[stage].tasks.size()) {
        restored.verdicts.push_back(VerdictOn(id, stage));
      }
    }
    Tell(restored);
  }
}

void World::ExcuseAll() {
  for (auto& [id, job] : jobs_) job.excused = true;
}

}  // namespace logmill
