#include "client/embedded.h"

#include "client/output/status_view.h"
#include "engine/input/row_source.h"
#include "master/coordinator.h"
#include "worker/task_runner.h"

namespace logmill {
namespace {

// Independent jobs share the threads, and one that waits for a pipe holds up no other.
constexpr size_t kSlots = 4;

// Outputs are handed on, never copied: with one worker and one reducer, each is read once.
class EmbeddedSite final : public TaskSite {
 public:
  explicit EmbeddedSite(InputFiles& files) : files_(files) {}

  std::unique_ptr<Source> Open(const pb::Task& /*task*/, const pb::Extent& extent,
                               const std::stop_token& /*stop*/) override {
    if (!extent.has_part()) return files_.at(extent.file())->Open(extent);
    return std::make_unique<RowSource>(Concatenate(ReadAll(ResultOf(extent.part().attempt()))),
                                       extent.format());
  }

  Partitions Fetch(const pb::Task& task, const std::stop_token& /*stop*/) override {
    const std::lock_guard lock(mutex_);
    Partitions all;
    for (const pb::Output& input : task.inputs()) {
      auto output = outputs_.extract({input.attempt(), task.jobs(0).name()});
      all.Absorb(std::move(output.mapped()));
    }
    return all;
  }

  void Keep(const pb::Task& task, const pb::Job& job, Partitions groups) override {
    const std::lock_guard lock(mutex_);
    outputs_[{task.attempt(), job.name()}] = std::move(groups);
  }

  void Publish(const pb::Task& task, std::vector<StoredRun> runs,
               const std::stop_token& /*stop*/) override {
    const std::lock_guard lock(mutex_);
    results_[task.attempt()] = std::move(runs);
  }

  std::vector<StoredRun> ResultOf(uint64_t attempt) {
    const std::lock_guard lock(mutex_);
    return results_.at(attempt);
  }

 private:
  InputFiles& files_;
  std::mutex mutex_;
  std::map<std::pair<uint64_t, std::string>, Partitions> outputs_;
  std::map<uint64_t, std::vector<StoredRun>> results_;
};

class Inbox {
 public:
  void Put(pb::Report report) {
    // What the attempt consumed is gone, so there can be no second try.
    if (report.outcome() != pb::Report::DONE) report.set_outcome(pb::Report::BAD_INPUT);
    const std::lock_guard lock(mutex_);
    reports_.push_back(std::move(report));
    filled_.notify_one();
  }

  // Nothing, if none has come by the time the progress is due to be drawn again.
  std::optional<pb::Report> Take() {
    std::unique_lock lock(mutex_);
    if (!filled_.wait_for(lock, std::chrono::milliseconds(50),
                          [this] { return !reports_.empty(); }))
      return std::nullopt;
    pb::Report report = std::move(reports_.front());
    reports_.pop_front();
    return report;
  }

 private:
  std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<pb::Report> reports_;
};

}  // namespace

Outcome RunEmbedded(LocalPlan local, ThreadPool& pool) {
  EmbeddedSite site(local.files);
  Inbox inbox;
  TaskRunner runner(site, pool,
                    [&](const pb::Task&, const pb::Report& report, const MapCounters&,
                        const std::stop_token&) { inbox.Put(report); });
  constexpr Instant kAnyTime{};  // This worker cannot go silent.
  Coordinator coordinator(1, kAnyTime);

  StagePlan stages = PlanStages(local.plan);
  pb::Submission submission;
  *submission.mutable_plan() = std::move(local.plan);
  Actions actions = coordinator.Apply(
      event::WorkerJoined{"embedded", 0, std::min(kSlots, pool.threads())}, kAnyTime);
  actions = coordinator.Submit(std::move(submission), std::move(stages), {}, kAnyTime, kAnyTime);
  Watcher watcher;
  const Progress progress([&] { return watcher.Jobs(); });
  while (actions.ended.empty()) {
    for (auto& [worker, order] : actions.orders) {
      order.has_start() ? runner.Start(std::move(*order.mutable_start()))
                        : runner.Stop(order.stop_attempt());
    }
    for (const pb::Headway& headway : runner.Headways()) coordinator.Note(headway);
    watcher.Update(coordinator.Find("", /*whole=*/false, kAnyTime).value());
    const std::optional<pb::Report> report = inbox.Take();
    actions = report ? coordinator.Finish(*report, kAnyTime) : Actions();
  }

  Outcome outcome{std::move(actions.ended[0]), nullptr};
  std::vector<std::vector<StoredRun>> runs;
  for (const pb::JobResult& job : outcome.submission.results())
    runs.push_back(job.parts().empty() ? std::vector<StoredRun>() : site.ResultOf(job.parts(0)));
  outcome.rows = [runs = std::move(runs)](int job) { return ReadAll(runs[job]); };
  return outcome;
}

}  // namespace logmill
