#include "worker/task_runner.h"

#include "engine/job/map.h"
#include "engine/job/reduce.h"

namespace logmill {

void TaskRunner::Start(pb::Task task) {
  running_.remove_if([](const Running& running) { return running.ended.load(); });
  Running& running = running_.emplace_back();
  running.attempt = task.attempt();
  running.is_map = task.kind() == pb::Task::MAP;
  running.thread =
      std::jthread([this, &running, task = std::move(task)](const std::stop_token& stop) {
        const pb::Report report = RunAndReport(task, running.counters, stop);
        report_(task, report, running.counters, stop);
        running.ended = true;
      });
}

void TaskRunner::Stop(uint64_t attempt) {
  for (Running& running : running_) {
    if (running.attempt == attempt) running.thread.request_stop();
  }
}

void TaskRunner::StopAll() {
  for (Running& running : running_) running.thread.request_stop();
  running_.clear();
}

std::vector<pb::Headway> TaskRunner::Headways() const {
  std::vector<pb::Headway> headways;
  for (const Running& running : running_) {
    if (!running.is_map || running.ended) continue;
    pb::Headway& headway = headways.emplace_back();
    headway.set_attempt(running.attempt);
    headway.set_bytes(running.counters.bytes);
    headway.set_lines(running.counters.lines);
    headway.set_rejected(running.counters.rejected);
  }
  return headways;
}

pb::Report TaskRunner::RunAndReport(const pb::Task& task, MapCounters& counters,
                                    const std::stop_token& stop) {
  pb::Report report;
  report.set_attempt(task.attempt());
  const auto fail = [&](pb::Report::Outcome outcome, const char* message) {
    report.set_outcome(outcome);
    report.set_error(message);
  };
  try {
    Run(task, counters, stop, report);
  } catch (const InputLost& lost) {
    fail(pb::Report::INPUT_LOST, lost.what());
    report.set_lost_worker(lost.worker());
  } catch (const Error& error) {
    const bool hopeless = error.kind() == Failure::kBadInput || error.kind() == Failure::kUsage;
    fail(hopeless ? pb::Report::BAD_INPUT : pb::Report::FAILED, error.what());
  } catch (const std::bad_alloc&) {
    fail(pb::Report::FAILED, "out of memory; try a smaller --memory");
  } catch (const std::exception& error) {
    fail(pb::Report::FAILED, error.what());
  }
  return report;
}

void TaskRunner::Run(const pb::Task& task, MapCounters& counters, const std::stop_token& stop,
                     pb::Report& report) {
  if (task.jobs().empty()) Fail(Failure::kBadInput, "a task has no job");
  if (task.kind() == pb::Task::MAP) {
    const auto open = [&](const pb::Extent& extent) { return site_.Open(task, extent, stop); };
    int job = 0;
    for (MapOutput& output : Map(task, open, pool_, counters, stop)) {
      site_.Keep(task, task.jobs(job++), std::move(output.groups));
      *report.add_tallies() = std::move(output.tally);
    }
    return;
  }

  const pb::Job& job = task.jobs(0);
  Partitions input = site_.Fetch(task, stop);
  if (task.kind() == pb::Task::REGROUP) {
    site_.Keep(task, job, Regroup(job, std::move(input), pool_, stop));
    return;
  }
  Reduced reduced = Reduce(job, std::move(input), pool_, stop);
  report.set_rows(reduced.rows);
  site_.Publish(task, std::move(reduced.runs), stop);
}

}  // namespace logmill
