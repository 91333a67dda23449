#include "master/scheduler.h"

#include <algorithm>
#include <utility>

namespace logmill {

using Outcome = event::AttemptEnded::Outcome;

Effects Scheduler::Apply(const Event& event, Instant now) {
  now_ = now;
  std::visit([this](const auto& what) { On(what); }, event);
  return std::exchange(effects_, {});
}

const TaskGraph* Scheduler::GraphOf(const std::string& submission) const {
  const auto found = submissions_.find(submission);
  return found == submissions_.end() ? nullptr : &found->second.graph;
}

bool Scheduler::IsAlive(const std::string& worker, uint64_t incarnation) const {
  const auto found = workers_.find(worker);
  return found != workers_.end() && found->second.incarnation == incarnation;
}

void Scheduler::On(const event::WorkerJoined& joined) {
  if (IsAlive(joined.name, joined.incarnation)) return;
  if (workers_.contains(joined.name)) Lose(joined.name);
  workers_[joined.name] = {joined.incarnation, joined.slots, now_};
  Reconsider();
}

void Scheduler::On(const event::WorkerHeard& heard) {
  if (IsAlive(heard.name, heard.incarnation)) workers_[heard.name].heard = now_;
}

void Scheduler::On(const event::Submitted& submitted) {
  submissions_.try_emplace(submitted.submission,
                           Submission{TaskGraph(submitted.stages), arrivals_++});
  Reconsider();
}

void Scheduler::On(const event::AttemptEnded& ended) {
  const auto running = attempts_.extract(ended.attempt);
  if (!running) return;
  const Attempt& attempt = running.mapped();
  Release(attempt);
  TaskGraph& graph = submissions_.at(attempt.submission).graph;

  if (ended.outcome == Outcome::kDone) {
    graph.Finish(attempt.task, {attempt.id, attempt.worker});
    effects_.picked = attempt;
    effects_.to_check = graph.AskVerdict(attempt.task.stage);
    // The usual case by far, in which nothing has changed for any other worker.
    if (!graph.complete(attempt.task.stage)) {
      StartOn(attempt.worker, workers_.at(attempt.worker));
      return;
    }
  } else if (ended.outcome == Outcome::kBadInput ||
             graph.CountFailure(attempt.task) >= kTriesPerTask) {
    graph.Fail({ended.error, attempt.task.stage, std::nullopt});
  } else {
    graph.PutBack(attempt.task);
    if (ended.outcome == Outcome::kInputLost) graph.LoseOutputsOn(ended.lost_worker);
  }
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
  if (!effects_.lost_workers.empty()) Reconsider();
}

// A lost worker costs its tasks no try.
void Scheduler::Lose(const std::string& worker) {
  std::erase_if(attempts_, [&](const auto& entry) {
    const Attempt& attempt = entry.second;
    if (attempt.worker != worker) return false;
    Release(attempt);
    submissions_.at(attempt.submission).graph.PutBack(attempt.task);
    return true;
  });
  for (auto& [id, submission] : submissions_) submission.graph.LoseOutputsOn(worker);
  workers_.erase(worker);
}

void Scheduler::Release(const Attempt& attempt) {
  ++workers_.at(attempt.worker).free_slots;
  --submissions_.at(attempt.submission).running;
}

// Stops what is no longer needed, ends what is over, and fills every free slot.
void Scheduler::Reconsider() {
  for (auto& [id, submission] : submissions_) {
    submission.graph.FailStranded([&](const std::string& name) { return workers_.contains(name); },
                                  !workers_.empty());
  }
  std::erase_if(attempts_, [&](const auto& entry) {
    const Attempt& attempt = entry.second;
    Submission& submission = submissions_.at(attempt.submission);
    if (!submission.cancelled && submission.graph.needed(attempt.task.stage)) return false;
    Release(attempt);
    submission.graph.PutBack(attempt.task);
    effects_.stops.push_back(attempt);
    return true;
  });
  for (auto next = submissions_.begin(); next != submissions_.end();) {
    const auto current = next++;
    Submission& submission = current->second;
    if (!submission.cancelled && !submission.graph.ended()) continue;
    effects_.ended.push_back({current->first, submission.cancelled, std::move(submission.graph)});
    submissions_.erase(current);
  }

  // One task to each worker in turn, so that few tasks still spread over many workers.
  for (bool started = true; std::exchange(started, false);) {
    for (auto& [name, worker] : workers_) started |= StartOn(name, worker);
  }
}

// The submission with the fewest tasks running goes first, so a small one never waits long.
bool Scheduler::StartOn(const std::string& name, Worker& worker) {
  if (worker.free_slots == 0) return false;
  std::vector<std::pair<const std::string, Submission>*> turns;
  for (auto& entry : submissions_) turns.push_back(&entry);
  std::ranges::sort(turns, {}, [](const auto* entry) {
    return std::pair(entry->second.running, entry->second.arrival);
  });

  for (auto* entry : turns) {
    auto& [id, submission] = *entry;
    const std::optional<TaskId> task = submission.graph.TakeFor(name);
    if (!task) continue;
    const Attempt attempt{next_attempt_++, name, id, *task};
    attempts_.emplace(attempt.id, attempt);
    --worker.free_slots;
    ++submission.running;
    effects_.starts.push_back({attempt, submission.graph.InputsOf(task->stage)});
    return true;
  }
  return false;
}

}  // namespace logmill
