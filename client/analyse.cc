#include <fmt/format.h>

#include "client/commands.h"
#include "client/embedded.h"
#include "client/interrupt.h"
#include "client/job_file.h"
#include "client/output/delivery.h"
#include "client/output/status_view.h"
#include "client/output/terminal.h"
#include "client/presets.h"
#include "client/submit.h"
#include "client/submitter.h"
#include "client/web/report.h"
#include "common/store_path.h"
#include "common/text.h"
#include "engine/input/extents.h"

namespace logmill {
namespace {

void Explain(std::vector<JobRequest> jobs, Cluster& cluster, ThreadPool& pool) {
  // What such a job does depends on its input.
  if (jobs[0].fit != nullptr) {
    const pb::Plan plan = MakePlan(jobs, 0, cluster, pool).plan;
    const auto& fields = plan.jobs(0).sampled_fields();
    jobs = jobs[0].fit(jobs[0], {fields.begin(), fields.end()});
  }
  StandardOutput().Write(WriteJobFile(std::move(jobs)));
}

Outcome Await(const std::string& id, Cluster& cluster) {
  Watcher watcher;
  const Progress progress([&] { return watcher.Jobs(); });
  return cluster.OutcomeOf(cluster.Watch(id, std::bind_front(&Watcher::Update, &watcher)));
}

void MakeReport(const Command& command, pb::Plan& plan) {
  plan.mutable_presentation()->set_visitor(fmt::format("{}", fmt::join(command.visitor, ", ")));
  pb::JobOptions& report = *plan.mutable_presentation()->mutable_report() = plan.jobs(0).options();
  report.clear_agg();
  report.set_output(command.options.output());
  KeepOnlyRowsOfPage(plan);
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
  const bool is_report = command.name == "report";
  if (is_report) CheckReportFile(command.options.output());
  LocalPlan local = MakePlan(std::move(jobs), command.split_size, cluster, pool);
  if (is_report) MakeReport(command, local.plan);
  CheckDestinationsApart(local.plan);
  if (!remote) return Deliver(RunEmbedded(std::move(local), pool), stopwatch, cluster, pool);

  pb::Plan as_typed = local.plan;
  for (pb::Scan& scan : *as_typed.mutable_scans()) Extents().Swap(scan.mutable_extents());
  std::string id;
  std::optional<OnInterrupt> cancel;
  UploadAndSubmit(std::move(local), command.line, cluster, [&](const std::string& given) {
    id = given;
    cancel.emplace([&] { cluster.Cancel(id); });
  });
  if (command.detach) {
    StandardOutput().Write(id + "\n");
    if (!command.options.output().empty() || !command.options.plot().empty())
      Say(fmt::format("the output is written by: logmill result {}\n", id));
    return 0;
  }
  Outcome outcome = Await(id, cluster);
  *outcome.submission.mutable_plan() = as_typed;
  return Deliver(outcome, stopwatch, cluster, pool);
}

int GiveResult(const Command& command, Cluster& cluster) {
  ThreadPool pool(command.threads);
  const bool is_report = cluster.Submission(command.argument).plan().presentation().has_report();
  if (!is_report) CheckDestinations(command.options, cluster);
  Outcome outcome = Await(command.argument, cluster);
  pb::Plan& plan = *outcome.submission.mutable_plan();
  pb::JobOptions given = command.options;
  if (given.output() == kStandardOutput) DropOutputPaths(plan);
  if (const Names foreign = DropForeignOutputPaths(command.argument, plan);
      !foreign.empty() && given.output().empty()) {
    Say(
        fmt::format("its own paths, such as {}, are used only on the account that submitted it; "
                    "choose others with -o, --stats or --plot\n",
                    Printable(foreign[0])));
  }
  if (is_report) {
    std::string& page = *plan.mutable_presentation()->mutable_report()->mutable_output();
    if (!given.output().empty()) page = std::exchange(*given.mutable_output(), "");
    CheckReportFile(page);
  }
  std::vector<std::pair<std::string, pb::JobOptions*>> jobs;
  for (pb::Job& job : *plan.mutable_jobs()) jobs.emplace_back(job.name(), job.mutable_options());
  DirectOutput(given, plan.presentation().from_job_file(), jobs);
  for (const pb::Job& job : plan.jobs()) CheckDestinations(job.options(), cluster);
  CheckDestinationsApart(plan);
  return Deliver(outcome, std::nullopt, cluster, pool);
}

}  // namespace logmill
