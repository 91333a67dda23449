#include "master/coordinator.h"

#include "common/error.h"
#include "common/text.h"
#include "engine/aggregate/partitions.h"
#include "engine/job/tally.h"

namespace logmill {
namespace {

event::AttemptEnded::Outcome OutcomeOf(const pb::Report& report) {
  using Outcome = event::AttemptEnded::Outcome;
  if (report.outcome() == pb::Report::DONE) return Outcome::kDone;
  if (report.outcome() == pb::Report::BAD_INPUT) return Outcome::kBadInput;
  return report.outcome() == pb::Report::INPUT_LOST ? Outcome::kInputLost : Outcome::kFailed;
}

void AddProgress(const TaskGraph& graph, size_t stage, pb::Progress& progress) {
  // Outputs that were lost when nothing needed them any more still were made.
  const bool served = !graph.needed(stage) && !graph.failure(stage) && graph.started(stage);
  progress.set_done(progress.done() +
                    static_cast<uint32_t>(served ? graph.total(stage) : graph.done(stage)));
  progress.set_total(progress.total() + static_cast<uint32_t>(graph.total(stage)));
}

void CheckReport(const pb::Report& report, const pb::Plan& plan) {
  for (const pb::Tally& tally : report.tallies()) {
    const auto is_file = [&](const pb::FileTally& file) {
      return std::cmp_less(file.file(), std::max(plan.files_size(), 1));
    };
    if (!std::ranges::all_of(tally.files(), is_file))
      Fail(Failure::kBadInput, "the report names a wrong file");
  }
}

std::string TaskName(const PlannedStage& stage, size_t index, const pb::Plan& plan) {
  return fmt::format("{}/{}-{}", stage.jobs.size() == 1 ? plan.jobs(stage.jobs[0]).name() : "scan",
                     LowerCase(pb::Task::Kind_Name(stage.kind)), index);
}

std::string Explain(const StageFailure& failure, int job, const StagePlan& stages,
                    const pb::Plan& plan) {
  const PlannedStage& origin = stages.stages[failure.stage];
  if (std::ranges::count(origin.jobs, job) == 0) {
    return fmt::format("not run, because the job {} failed",
                       Printable(plan.jobs(job).options().from()));
  }
  const bool of_file =
      failure.task && !origin.splits.empty() && !origin.splits[*failure.task].empty();
  return of_file ? fmt::format("{}: {}", Printable(origin.splits[*failure.task][0].path()),
                               failure.reason)
                 : failure.reason;
}

}  // namespace

Actions Coordinator::Submit(pb::Submission submission, StagePlan stages,
                            const std::vector<pb::Pick>& picks, Instant submitted_at, Instant now) {
  // The splits have them now. Clearing would not free them.
  for (pb::Scan& scan : *submission.mutable_plan()->mutable_scans())
    scan.mutable_extents()->DeleteSubrange(0, scan.extents_size());
  for (int job = 0; job < submission.plan().jobs_size(); ++job) submission.add_results();
  event::Submitted submitted{submission.status().id(), std::move(stages.specs), {}, {}};
  Running& running =
      running_
          .insert_or_assign(
              submitted.submission,
              Running{std::move(submission), std::move(stages), Activity(submitted_at), {}})
          .first->second;

  for (const pb::Pick& pick : picks) {
    const TaskId task{pick.stage(), pick.task()};
    submitted.finished[task] = {pick.report().attempt(), pick.worker()};
    Book(running, task, pick.report());
    if (pick.has_record()) running.activity.Remember(pick.record());
    const StageSpec& stage = submitted.stages.at(task.stage);
    if (stage.checked && running.tallies[task.stage].size() == stage.tasks.size())
      submitted.verdicts.push_back(Judge(running, task.stage));
  }
  return Apply(submitted, now);
}

Actions Coordinator::Apply(const Event& event, Instant now) {
  Actions actions;
  Carry(scheduler_.Apply(event, now), now, actions);
  return actions;
}

Actions Coordinator::Finish(const pb::Report& report, Instant now) {
  Actions actions;
  const Attempt* attempt = scheduler_.FindRunning(report.attempt());
  if (attempt == nullptr) return actions;
  CheckReport(report, running_.at(attempt->submission).record.plan());
  const pb::AttemptRecord record = Record(
      *attempt,
      report.outcome() == pb::Report::DONE ? pb::AttemptRecord::DONE : pb::AttemptRecord::FAILED,
      report.error(), now, actions);

  const Effects effects =
      scheduler_.Apply(event::AttemptEnded{report.attempt(), OutcomeOf(report), report.error(),
                                           report.lost_worker()},
                       now);
  std::optional<event::Verdict> verdict;
  if (effects.picked) {
    Running& running = running_.at(effects.picked->submission);
    Book(running, effects.picked->task, report);
    pb::Pick& pick = actions.picked.emplace(effects.picked->submission, pb::Pick()).second;
    pick.set_stage(static_cast<uint32_t>(effects.picked->task.stage));
    pick.set_task(static_cast<uint32_t>(effects.picked->task.task));
    pick.set_worker(effects.picked->worker);
    *pick.mutable_report() = report;
    *pick.mutable_record() = record;
    if (effects.to_check) verdict = Judge(running, effects.picked->task.stage);
  }
  Carry(effects, now, actions);
  if (verdict) Carry(scheduler_.Apply(*verdict, now), now, actions);
  return actions;
}

void Coordinator::Note(const pb::Headway& headway) {
  if (const Attempt* attempt = scheduler_.FindRunning(headway.attempt()))
    running_.at(attempt->submission).activity.NoteHeadway(attempt->task, headway);
}

const pb::Status* Coordinator::StatusOf(const std::string& id) {
  const auto found = running_.find(id);
  if (found == running_.end()) return nullptr;
  UpdateStatus(found->second, *scheduler_.GraphOf(id), /*cancelled=*/false);
  return &found->second.record.status();
}

std::optional<pb::Submission> Coordinator::Find(const std::string& id, bool whole, Instant now) {
  if (StatusOf(id) == nullptr) return std::nullopt;
  const Running& running = running_.at(id);
  pb::Submission submission = whole ? running.record : pb::Submission();
  *submission.mutable_status() = running.record.status();
  running.activity.ListAttempts(whole, now, submission);
  return submission;
}

pb::AttemptRecord Coordinator::Record(const Attempt& attempt, pb::AttemptRecord::Fate fate,
                                      const std::string& reason, Instant now, Actions& actions) {
  Activity& activity = running_.at(attempt.submission).activity;
  return actions.ended_attempts
      .emplace_back(attempt.submission, activity.End(attempt, fate, reason, now))
      .second;
}

void Coordinator::Carry(const Effects& effects, Instant now, Actions& actions) {
  actions.lost_workers.insert(actions.lost_workers.end(), effects.lost_workers.begin(),
                              effects.lost_workers.end());
  for (const Attempt& attempt : effects.lost)
    Record(attempt, pb::AttemptRecord::LOST, "its worker was lost", now, actions);
  for (const Attempt& attempt : effects.stops) {
    Record(attempt, pb::AttemptRecord::STOPPED, "", now, actions);
    actions.orders.emplace_back(attempt.worker, pb::Order()).second.set_stop_attempt(attempt.id);
  }
  for (const Attempt& attempt : effects.starts) {
    pb::Order& order = actions.orders.emplace_back(attempt.worker, pb::Order()).second;
    *order.mutable_start() = MakeTask(attempt);
    running_.at(attempt.submission).activity.Start(attempt, order.start().name());
  }
  for (const Effects::Ended& ended : effects.ended) {
    Running& running = running_.at(ended.submission);
    UpdateStatus(running, ended.graph, ended.cancelled);
    running.activity.ListAttempts(/*all=*/true, now, running.record);
    actions.ended.push_back(std::move(running.record));
    running_.erase(ended.submission);
  }
}

void Coordinator::Book(Running& running, TaskId task, const pb::Report& report) {
  const PlannedStage& stage = running.plan.stages[task.stage];
  if (stage.kind == pb::Task::MAP) {
    std::vector<pb::Tally>& tallies = running.tallies[task.stage][task.task];
    tallies.assign(report.tallies().begin(), report.tallies().end());
    tallies.resize(stage.jobs.size());
    running.activity.NoteFinished(
        task, HeadwayOf(TotalOf(tallies[0]),
                        stage.splits.empty() ? 0 : BytesOf(stage.splits[task.task])));
  } else if (stage.kind == pb::Task::REDUCE) {
    pb::JobResult& result = *running.record.mutable_results(stage.jobs[0]);
    result.add_parts(report.attempt());
    result.set_rows(result.rows() + report.rows());
  }
}

// Only with all of a scan's tallies at hand can it be told whether its jobs have a right answer.
event::Verdict Coordinator::Judge(Running& running, size_t stage) {
  event::Verdict verdict{running.record.status().id(), stage, {}};
  const std::vector<int>& jobs = running.plan.stages[stage].jobs;
  for (size_t i = 0; i < jobs.size(); ++i) {
    pb::Tally& tally = *running.record.mutable_results(jobs[i])->mutable_tally();
    for (const auto& [task, tallies] : running.tallies[stage]) AppendTally(tallies[i], tally);
    try {
      CheckTally(tally, running.record.plan().jobs(jobs[i]), running.record.plan());
    } catch (const Error& error) {
      verdict.refused.push_back({error.what(), running.plan.jobs[jobs[i]].first_own, std::nullopt});
      running.record.mutable_results(jobs[i])->set_misused(error.kind() == Failure::kUsage);
    }
    tally.clear_offsets();
  }
  running.tallies.erase(stage);
  return verdict;
}

pb::Task Coordinator::MakeTask(const Attempt& attempt) const {
  const Running& running = running_.at(attempt.submission);
  const std::vector<TaskOutput> inputs =
      scheduler_.GraphOf(attempt.submission)->InputsOf(attempt.task.stage);
  const auto [stage_index, index] = attempt.task;
  const PlannedStage& stage = running.plan.stages[stage_index];
  const pb::Plan& plan = running.record.plan();
  pb::Task task;
  task.set_submission(attempt.submission);
  task.set_attempt(attempt.id);
  task.set_kind(stage.kind);
  task.set_name(TaskName(stage, index, plan));
  for (const int job : stage.jobs) *task.add_jobs() = plan.jobs(job);

  if (stage.source_job) {
    pb::Extent& extent = *task.add_extents();
    extent.mutable_part()->set_attempt(inputs.at(index).attempt);
    extent.mutable_format()->set_parser(pb::Format::ROWS);
    *extent.mutable_format()->mutable_rows() = plan.jobs(*stage.source_job).layout();
  } else if (stage.kind == pb::Task::MAP) {
    task.mutable_extents()->Add(stage.splits[index].begin(), stage.splits[index].end());
  } else {
    for (const TaskOutput& input : inputs) {
      pb::Output& output = *task.add_inputs();
      output.set_attempt(input.attempt);
      output.set_worker(input.worker);
    }
    task.set_first_partition(static_cast<uint32_t>(index * kPartitions / running.plan.reducers));
    task.set_end_partition(
        static_cast<uint32_t>((index + 1) * kPartitions / running.plan.reducers));
  }
  return task;
}

void Coordinator::UpdateStatus(Running& running, const TaskGraph& graph, bool cancelled) {
  const pb::Plan& plan = running.record.plan();
  pb::Status& status = *running.record.mutable_status();
  status.clear_jobs();
  for (int index = 0; index < plan.jobs_size(); ++index) {
    const JobStages& stages = running.plan.jobs[index];
    pb::JobStatus& job = *status.add_jobs();
    job.set_name(plan.jobs(index).name());
    if (const std::string& from = plan.jobs(index).options().from(); !from.empty())
      job.add_depends_on(from);
    job.set_bytes_total(running.plan.stages[stages.map].bytes);
    *job.mutable_read() = running.activity.ReadBy(stages.map);
    AddProgress(graph, stages.map, *job.mutable_maps());
    for (size_t stage = stages.first_own; stage <= stages.reduce; ++stage)
      AddProgress(graph, stage, *job.mutable_reduces());

    if (const std::optional<StageFailure>& failure = graph.failure(stages.reduce)) {
      job.set_state(pb::FAILED);
      job.set_error(Explain(*failure, index, running.plan, plan));
    } else if (graph.complete(stages.reduce)) {
      job.set_state(pb::SUCCEEDED);
    } else if (cancelled) {
      job.set_state(pb::CANCELLED);
    } else {
      job.set_state(graph.started(stages.map) ? pb::RUNNING : pb::WAITING);
    }
  }

  const auto any_job = [&](pb::State state) {
    return std::ranges::count(status.jobs(), state, &pb::JobStatus::state) > 0;
  };
  if (cancelled) {
    status.set_state(pb::CANCELLED);
  } else if (graph.ended()) {
    status.set_state(any_job(pb::FAILED) ? pb::FAILED : pb::SUCCEEDED);
  } else {
    status.set_state(any_job(pb::RUNNING) || any_job(pb::SUCCEEDED) ? pb::RUNNING : pb::WAITING);
  }
}

}  // namespace logmill
