#include "client/commands.h"
#include "client/embedded.h"
#include "client/interrupt.h"
#include "client/job_file.h"
#include "client/output/delivery.h"
#include "client/output/status_view.h"
#include "client/output/terminal.h"
#include "client/presets.h"
#include "client/submit.h"
#include "common/store_path.h"

namespace logmill {
namespace {

void Explain(std::vector<JobRequest> jobs, Cluster& cluster, ThreadPool& pool) {
  // What such a job does depends on its input.
  if (!jobs[0].optional_field.empty()) {
    *jobs[0].options.mutable_agg() = MakePlan(jobs, 0, cluster, pool).plan.jobs(0).options().agg();
  }
  StandardOutput().Write(WriteJobFile(std::move(jobs)));
}

Outcome Await(const std::string& id, Cluster& cluster) {
  ProgressLine progress;
  cluster.Follow(id, [&](const pb::Status& status) { progress.Show(status); });
  return cluster.OutcomeOf(id);
}

}  // namespace

int Analyse(const Command& command, Cluster& cluster) {
  const Stopwatch stopwatch;
  ThreadPool pool(command.threads);
  std::vector<JobRequest> jobs = JobsOf(command);
  if (command.explain) {
    Explain(std::move(jobs), cluster, pool);
    return 0;
  }
  bool remote = cluster.chosen() || command.detach;
  for (const JobRequest& job : jobs) {
    CheckDestinations(job.options, cluster);
    remote |= std::ranges::any_of(job.options.input(), IsRemote);
  }
  LocalPlan local = MakePlan(std::move(jobs), command.split_size, cluster, pool);
  CheckDestinationsApart(local.plan);
  if (!remote) return Deliver(RunEmbedded(local, pool), stopwatch, cluster, pool);

  const pb::Plan as_typed = local.plan;
  std::string id;
  std::optional<OnInterrupt> cancel;
  UploadAndSubmit(std::move(local), command.line, cluster, [&](const std::string& given) {
    id = given;
    cancel.emplace([&] { cluster.Cancel(id); });
  });
  if (command.detach) {
    StandardOutput().Write(id + "\n");
    if (!command.options.output().empty())
      fmt::print(stderr, "the output folder is written by: logmill result {}\n", id);
    return 0;
  }
  Outcome outcome = Await(id, cluster);
  *outcome.submission.mutable_plan() = as_typed;
  return Deliver(outcome, stopwatch, cluster, pool);
}

int GiveResult(const Command& command, Cluster& cluster) {
  ThreadPool pool(command.threads);
  CheckDestinations(command.options, cluster);
  Outcome outcome = Await(command.argument, cluster);

  pb::Plan& plan = *outcome.submission.mutable_plan();
  std::vector<std::pair<std::string, pb::JobOptions*>> jobs;
  for (pb::Job& job : *plan.mutable_jobs()) jobs.emplace_back(job.name(), job.mutable_options());
  DirectOutput(command.options, plan.presentation().from_job_file(), jobs);
  for (const pb::Job& job : plan.jobs()) CheckDestinations(job.options(), cluster);
  return Deliver(outcome, std::nullopt, cluster, pool);
}

}  // namespace logmill
