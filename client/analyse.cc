#include "client/commands.h"
#include "client/embedded.h"
#include "client/interrupt.h"
#include "client/job_file.h"
#include "client/output/delivery.h"
#include "client/output/status_view.h"
#include "client/output/terminal.h"
#include "client/presets.h"
#include "client/submit.h"
#include "common/ids.h"

namespace logmill {
namespace {

void Explain(std::vector<JobRequest> jobs, ThreadPool& pool) {
  // What such a job does depends on its input.
  if (!jobs[0].optional_field.empty()) {
    *jobs[0].options.mutable_agg() = MakePlan(jobs, 0, pool).plan.jobs(0).options().agg();
  }
  StandardOutput().Write(WriteJobFile(std::move(jobs)));
}

Outcome Await(const std::string& id, Cluster& cluster) {
  ProgressLine progress;
  cluster.Follow(id, [&](const pb::Status& status) { progress.Show(status); });
  return cluster.OutcomeOf(id);
}

}  // namespace

int Analyse(const Command& command) {
  const Stopwatch stopwatch;
  ThreadPool pool(command.threads);
  std::vector<JobRequest> jobs = JobsOf(command);
  if (command.explain) {
    Explain(std::move(jobs), pool);
    return 0;
  }
  const std::string master = FindMaster(command, command.detach);
  for (const JobRequest& job : jobs) CheckDestinations(job.options);
  LocalPlan local = MakePlan(std::move(jobs), command.split_size, pool);
  CheckDestinationsApart(local.plan);
  if (master.empty()) return Deliver(RunEmbedded(local, pool), stopwatch, pool);

  Cluster cluster(master, command.tls);
  const pb::Plan as_typed = local.plan;
  const std::string id = RandomId();
  const OnInterrupt cancel([&] { cluster.Cancel(id); });
  UploadAndSubmit(std::move(local), command.line, id, cluster);
  if (command.detach) {
    StandardOutput().Write(id + "\n");
    return 0;
  }
  Outcome outcome = Await(id, cluster);
  *outcome.submission.mutable_plan() = as_typed;
  return Deliver(outcome, stopwatch, pool);
}

int GiveResult(const Command& command) {
  ThreadPool pool(command.threads);
  CheckDestinations(command.options);
  Cluster cluster(FindMaster(command, true), command.tls);
  Outcome outcome = Await(command.argument, cluster);

  pb::Plan& plan = *outcome.submission.mutable_plan();
  std::vector<std::pair<std::string, pb::JobOptions*>> jobs;
  for (pb::Job& job : *plan.mutable_jobs()) jobs.emplace_back(job.name(), job.mutable_options());
  DirectOutput(command.options, plan.presentation().from_job_file(), jobs);
  for (const pb::Job& job : plan.jobs()) CheckDestinations(job.options());
  return Deliver(outcome, std::nullopt, pool);
}

}  // namespace logmill
