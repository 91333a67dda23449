#include "master/scheduler.h"

#include <algorithm>
#include <utility>

#include "common/invariant.h"

namespace logmill {
namespace {

using Outcome = event::AttemptEnded::Outcome;

constexpr size_t kTriesPerTask = 4;
constexpr int kInputLossesPerTask = 20;
constexpr int kWorkersKilledPerTask = 4;

// A worker that was silent for longer before its connection closed was cut off, not killed.
constexpr Instant kSuddenDeath = std::chrono::seconds(2);
// Workers often die together. Waiting this long keeps a task from being blamed for the second.
constexpr Instant kWaitAfterDeath(200);

// A straggler has run this long, and this many times as long as its finished siblings did.
constexpr Instant kShortestStraggler = std::chrono::seconds(1);
constexpr int kStragglerFactor = 3;

}  // namespace

Effects Scheduler::Apply(const Event& event, Instant now) {
  now_ = now;
  std::visit([this](const auto& what) { On(what); }, event);
  return std::exchange(effects_, {});
}

const TaskGraph* Scheduler::GraphOf(const std::string& submission) const {
  const auto found = submissions_.find(submission);
  return found == submissions_.end() ? nullptr : &found->second.graph;
}

const Attempt* Scheduler::FindRunning(AttemptId id) const {
  const auto found = attempts_.find(id);
  return found == attempts_.end() ? nullptr : &found->second;
}

bool Scheduler::IsAlive(const std::string& worker, uint64_t incarnation) const {
  const auto found = workers_.find(worker);
  return found != workers_.end() && found->second.incarnation == incarnation;
}

bool Scheduler::MayLeave(const std::string& worker) const {
  const uint64_t limit = workers_.at(worker).serves_below;
  return limit != UINT64_MAX && std::ranges::none_of(submissions_, [&](const auto& entry) {
           return entry.second.arrival < limit;
         });
}

bool Scheduler::MayCome(const std::string& worker) const {
  return born_ || workers_.contains(worker) || lately_lost_.contains(worker);
}

void Scheduler::On(const event::WorkerJoined& joined) {
  if (IsAlive(joined.name, joined.incarnation)) return;
  if (workers_.contains(joined.name)) Lose(joined.name);
  workers_[joined.name] = {joined.incarnation, joined.slots, now_};
  Reconsider();
}

void Scheduler::On(const event::WorkerHeard& heard) {
  if (!IsAlive(heard.name, heard.incarnation)) return;
  Worker& worker = workers_.at(heard.name);
  worker.heard = now_;
  if (heard.draining) worker.serves_below = std::min(worker.serves_below, arrivals_);
}

void Scheduler::On(const event::WorkerHungUp& hung_up) {
  if (!IsAlive(hung_up.name, hung_up.incarnation)) return;
  effects_.lost_workers.push_back(hung_up.name);
  Lose(hung_up.name);
  Reconsider();
}

void Scheduler::On(const event::Submitted& submitted) {
  if (submissions_.contains(submitted.submission)) return;
  TaskGraph graph(submitted.stages);
  for (const auto& [task, output] : submitted.finished) graph.Finish(task, output);
  for (const event::Verdict& verdict : submitted.verdicts) {
    for (const StageFailure& failure : verdict.refused) graph.Fail(failure);
    graph.Approve(verdict.stage);
  }
  submissions_.emplace(submitted.submission, Submission{std::move(graph), arrivals_++, {}, {}});
  Reconsider();
}

void Scheduler::On(const event::AttemptEnded& ended) {
  if (!attempts_.contains(ended.attempt)) return;
  const Attempt attempt = End(ended.attempt);
  if (ended.outcome == Outcome::kDone) return Pick(attempt);
  Retry(attempt, ended);
  Reconsider();
}

void Scheduler::On(const event::Verdict& verdict) {
  const auto found = submissions_.find(verdict.submission);
  if (found == submissions_.end()) return;
  for (const StageFailure& failure : verdict.refused) found->second.graph.Fail(failure);
  found->second.graph.Approve(verdict.stage);
  Reconsider();
}

void Scheduler::On(const event::Cancelled& cancelled) {
  const auto found = submissions_.find(cancelled.submission);
  if (found == submissions_.end()) return;
  found->second.cancelled = true;
  Reconsider();
}

void Scheduler::On(const event::Tick& /*tick*/) {
  for (const auto& [name, worker] : workers_) {
    if (now_ - worker.heard >= kWorkerSilenceLimit) effects_.lost_workers.push_back(name);
  }
  for (const std::string& name : effects_.lost_workers) Lose(name);
  bool hope_ended = std::erase_if(lately_lost_, [&](const auto& lost) {
                      return now_ - lost.second >= kWorkerGrace;
                    }) > 0;
  if (born_ && now_ - *born_ >= kWorkerSilenceLimit + kWorkerGrace) {
    born_.reset();
    hope_ended = true;
  }
  const bool orphans_due = !orphans_.empty() && orphans_.begin()->first <= now_;
  if (hope_ended || orphans_due || !effects_.lost_workers.empty()) Reconsider();
  BackUpStragglers();
}

void Scheduler::Pick(const Attempt& attempt) {
  Submission& submission = submissions_.at(attempt.submission);
  submission.graph.Finish(attempt.task, {attempt.id, attempt.worker});
  auto& [time, count] = submission.time_taken[attempt.task.stage];
  time += now_ - attempt.started;
  ++count;
  effects_.picked = attempt;
  effects_.to_check = submission.graph.AskVerdict(attempt.task.stage);

  const auto twin = submission.running.find(attempt.task);
  if (twin != submission.running.end()) effects_.stops.push_back(End(twin->second));
  if (!effects_.stops.empty() || submission.graph.complete(attempt.task.stage)) return Reconsider();
  // The usual case by far, in which nothing has changed for any other worker.
  StartOn(attempt.worker, workers_.at(attempt.worker));
}

void Scheduler::Retry(const Attempt& attempt, const event::AttemptEnded& ended) {
  TaskGraph& graph = submissions_.at(attempt.submission).graph;
  Setbacks& setbacks = graph.setbacks(attempt.task);
  if (ended.outcome == Outcome::kInputLost) {
    ++setbacks.inputs_lost;
    graph.LoseOutputsOn(ended.lost_worker);
  } else {
    setbacks.failed_on.push_back(attempt.worker);
  }
  if (ended.outcome == Outcome::kBadInput || setbacks.failed_on.size() >= kTriesPerTask ||
      setbacks.inputs_lost >= kInputLossesPerTask) {
    graph.Fail({ended.error, attempt.task.stage, std::nullopt});
  }
  // The worker itself may be at fault, as with a full disk.
  PutBack(attempt, setbacks.failed_on.empty() ? Workers() : OthersFor(attempt, setbacks.failed_on));
}

// A lost worker costs its tasks no try. But a task under which one worker after another dies is
// stopped before it gets to the last.
void Scheduler::Lose(const std::string& worker) {
  const bool died = now_ - workers_.at(worker).heard < kSuddenDeath;
  std::vector<AttemptId> there;
  for (const auto& [id, attempt] : attempts_) {
    if (attempt.worker == worker) there.push_back(id);
  }
  for (const AttemptId id : there) {
    const Attempt attempt = effects_.lost.emplace_back(End(id));
    TaskGraph& graph = submissions_.at(attempt.submission).graph;
    const int killed = graph.setbacks(attempt.task).workers_killed += died ? 1 : 0;
    if (died && killed >= (workers_.size() <= 2 ? 2 : kWorkersKilledPerTask)) {
      graph.Fail({std::to_string(killed) + " workers died while they ran the same task",
                  attempt.task.stage, attempt.task.task});
    }
    const bool has_twin = submissions_.at(attempt.submission).running.contains(attempt.task);
    if (!has_twin) orphans_.emplace(died ? now_ + kWaitAfterDeath : now_, attempt);
  }
  for (auto& [id, submission] : submissions_) submission.graph.LoseOutputsOn(worker);
  workers_.erase(worker);
  lately_lost_[worker] = now_;
}

Attempt Scheduler::End(AttemptId id) {
  Attempt attempt = std::move(attempts_.extract(id).mapped());
  ++workers_.at(attempt.worker).free_slots;
  auto& running = submissions_.at(attempt.submission).running;
  Invariant(running.contains(attempt.task), "the task of an attempt that ends was running");
  const auto first = running.lower_bound(attempt.task);
  running.erase(first->second == id ? first : std::next(first));
  return attempt;
}

void Scheduler::PutBack(const Attempt& attempt, const Workers& only) {
  Submission& submission = submissions_.at(attempt.submission);
  if (!submission.running.contains(attempt.task)) submission.graph.PutBack(attempt.task, only);
}

// Stops what cannot or need not finish, ends what is over, and fills every free slot.
void Scheduler::Reconsider() {
  while (!orphans_.empty() && orphans_.begin()->first <= now_) {
    const Attempt orphan = std::move(orphans_.extract(orphans_.begin()).mapped());
    if (submissions_.contains(orphan.submission)) PutBack(orphan);
  }
  for (auto next = submissions_.begin(); next != submissions_.end();) {
    const auto current = next++;
    auto& [id, submission] = *current;
    const auto stop_unready = [&, &submission = submission] {
      for (auto entry = submission.running.begin(); entry != submission.running.end();) {
        const auto [task, attempt] = *entry++;
        if (submission.cancelled || !submission.graph.ready(task.stage))
          PutBack(effects_.stops.emplace_back(End(attempt)));
      }
    };
    stop_unready();
    submission.graph.Reroute([&](const std::string& name) { return MayCome(name); },
                             born_ || !workers_.empty() || !lately_lost_.empty());
    stop_unready();
    if (!submission.cancelled && !submission.graph.ended()) continue;
    effects_.ended.push_back({id, submission.cancelled, std::move(submission.graph)});
    submissions_.erase(current);
  }

  // One task to each worker in turn, so that few tasks still spread over many workers.
  for (bool started = true; std::exchange(started, false);) {
    for (auto& [name, worker] : workers_) started |= StartOn(name, worker);
  }
}

// Slots that are still free have nothing better to do than a second attempt.
void Scheduler::BackUpStragglers() {
  for (const auto& [id, attempt] : attempts_) {
    Submission& submission = submissions_.at(attempt.submission);
    const auto [time, count] = submission.time_taken[attempt.task.stage];
    if (count == 0 ||
        now_ - attempt.started < std::max(kShortestStraggler, kStragglerFactor * time / count) ||
        submission.running.count(attempt.task) > 1) {
      continue;
    }
    Workers except = submission.graph.setbacks(attempt.task).failed_on;
    except.push_back(attempt.worker);
    const Workers others = OthersFor(attempt, except);
    const auto idle = std::ranges::find_if(
        others, [&](const std::string& name) { return workers_.at(name).free_slots > 0; });
    if (idle != others.end()) Start(attempt.submission, attempt.task, *idle);
  }
}

Workers Scheduler::OthersFor(const Attempt& attempt, const Workers& except) const {
  const Submission& submission = submissions_.at(attempt.submission);
  Workers others = submission.graph.homes(attempt.task);
  if (others.empty()) {
    for (const auto& [name, worker] : workers_) others.push_back(name);
  }
  std::erase_if(others, [&](const std::string& name) {
    return !workers_.contains(name) || workers_.at(name).serves_below <= submission.arrival ||
           std::ranges::count(except, name) > 0;
  });
  return others;
}

// The submission with the fewest tasks running goes first, and among equals the one that was
// served longest ago. So a small one never waits behind a large one.
bool Scheduler::StartOn(const std::string& name, Worker& worker) {
  if (worker.free_slots == 0) return false;
  std::vector<std::pair<const std::string, Submission>*> turns;
  for (auto& entry : submissions_) {
    if (entry.second.arrival < worker.serves_below) turns.push_back(&entry);
  }

  std::ranges::sort(turns, {}, [](const auto* entry) {
    return std::pair(entry->second.running.size(), entry->second.last_served);
  });
  return std::ranges::any_of(turns, [&](auto* entry) {
    const std::optional<TaskId> task = entry->second.graph.TakeFor(name);
    if (task) Start(entry->first, *task, name);
    return task.has_value();
  });
}

void Scheduler::Start(const std::string& submission, TaskId task, const std::string& worker) {
  Invariant(workers_.at(worker).free_slots > 0, "a task starts only in a free slot");
  Invariant(submissions_.at(submission).running.count(task) < 2, "a task has at most two attempts");
  const Attempt attempt{next_attempt_++, worker, submission, task, now_};
  attempts_.emplace(attempt.id, attempt);
  --workers_.at(worker).free_slots;
  submissions_.at(submission).running.emplace(task, attempt.id);
  submissions_.at(submission).last_served = attempt.id;
  effects_.starts.push_back(attempt);
}

}  // namespace logmill
