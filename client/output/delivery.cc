#include "client/output/delivery.h"

#include <set>

#include "client/job_request.h"
#include "client/output/chart/frequency_chart.h"
#include "client/output/chart/plot.h"
#include "client/output/output_folders.h"
#include "client/output/own_files.h"
#include "client/output/progress.h"
#include "client/output/result_writer.h"
#include "client/output/row_printer.h"
#include "client/output/summary.h"
#include "client/output/terminal.h"
#include "client/web/report.h"
#include "client/web/web_page.h"
#include "common/store_path.h"
#include "common/text.h"
#include "engine/job/tally.h"

namespace logmill {
namespace {

bool GoesToFolder(const pb::JobOptions& options) {
  return !options.output().empty() && options.output() != kStandardOutput;
}

void WriteFolders(const Outcome& outcome, const std::vector<int>& jobs, Cluster& cluster,
                  ThreadPool& pool) {
  const pb::Plan& plan = outcome.submission.plan();
  std::vector<Path> targets;
  for (const int job : jobs) {
    const pb::JobOptions& options = plan.jobs(job).options();
    if (GoesToFolder(options)) targets.emplace_back(options.output());
    if (!options.frequency_chart().empty()) targets.emplace_back(options.frequency_chart());
  }

  OutputFolders folders(targets);
  std::string messages;
  for (const int index : jobs) {
    const pb::Job& job = plan.jobs(index);
    if (const Path target = job.options().output(); GoesToFolder(job.options())) {
      File part = File::Create(folders.DraftOf(target) / "part-r-00000")
                      .Called((target / "part-r-00000").native());
      const Progress progress("writing " + part.name());
      WriteResult(job, outcome.rows(index), part, false, pool);
      part.Close();
      WriteFile(folders.DraftOf(target) / "_SUCCESS", "");
      messages += fmt::format("wrote {}\n", part.name());
    }
    if (const Path target = job.options().frequency_chart(); !target.empty()) {
      const std::string problem =
          DrawFrequencyChart(job.layout(), outcome.rows(index), folders.DraftOf(target));
      const std::string chart = Printable((target / "freqdist.png").native());
      messages += problem.empty() ? fmt::format("drew {}\n", chart)
                                  : fmt::format(
                                        "{}, so {} is not drawn; to finish it, install gnuplot and "
                                        "run: cd {} && gnuplot freqdist.gp\n",
                                        problem, chart, Printable(target.native()));
    }
  }
  folders.Publish(cluster);
  Say(messages);
}

void WriteFiles(const Outcome& outcome, const std::vector<int>& jobs, Cluster& cluster,
                ThreadPool& pool) {
  const pb::Plan& plan = outcome.submission.plan();
  for (const int job : jobs) {
    const pb::JobOptions& options = plan.jobs(job).options();
    if (!options.stats().empty())
      WriteOwnFile(options.stats(), StatsJson(outcome.submission, job, kMostRejectsListed));
    if (options.plot().empty()) continue;
    DrawPlot(outcome, job, pool);
    Say(fmt::format("drew {}\n", Printable(options.plot())));
  }
  if (!plan.presentation().has_report()) return;
  const std::string& page = plan.presentation().report().output();
  WriteOwnFile(page, ReportPage(outcome, cluster.Flags(), pool));
  if (page != kStandardOutput) Say(fmt::format("wrote {}\n", Printable(page)));
}

void Print(const Outcome& outcome, const std::vector<int>& jobs, ThreadPool& pool) {
  const pb::Plan& plan = outcome.submission.plan();
  for (const int index : jobs) {
    const pb::Job& job = plan.jobs(index);
    if (job.options().output() != kStandardOutput) continue;
    if (plan.presentation().from_job_file() && OutputIsTerminal())
      Say(fmt::format("[{}]\n", Printable(job.name())));
    const std::optional<uint64_t> shown =
        WriteResult(job, outcome.rows(index), StandardOutput(), OutputIsTerminal(), pool);
    if (const uint64_t rows = outcome.submission.results(index).rows(); shown && *shown < rows) {
      Say(fmt::format("… {} of {} rows; for more use --top N, -o DIR or a pipe\n", *shown,
                      WithCommas(rows)));
    }
  }
}

void Summarise(const pb::Submission& submission, const std::vector<int>& jobs,
               const std::optional<Stopwatch>& stopwatch) {
  const pb::Plan& plan = submission.plan();
  for (const std::string& note : InputNotes(plan.presentation())) Say(note + "\n");
  for (const int index : jobs) {
    const pb::Job& job = plan.jobs(index);
    const auto& files = submission.results(index).tally().files();
    if (!job.options().from().empty() && (files.empty() || files[0].rejected() == 0)) continue;
    if (index > 0 && plan.presentation().has_report()) break;
    Say(fmt::format("{}{}", plan.presentation().from_job_file() ? Printable(job.name()) + ": " : "",
                    SummaryText(submission, index,
                                stopwatch ? std::optional(stopwatch->seconds()) : std::nullopt)));
  }
}

}  // namespace

void CheckDestinations(const pb::JobOptions& options, Cluster& cluster) {
  ChooseStyle(options, false);
  if (GoesToFolder(options)) CheckFolderIsFree(options.output(), cluster);
  if (!options.frequency_chart().empty()) CheckFolderIsFree(options.frequency_chart(), cluster);
  CheckOwnFile("--stats", options.stats(), IsStatsJson);
  CheckPlotFile(options);
}

void CheckReportFile(const Path& path) {
  if (path.empty()) Fail(Failure::kUsage, "a report needs -o FILE");
  CheckOwnFile("report -o", path, IsWebPage);
}

void CheckDestinationsApart(const pb::Plan& plan) {
  std::set<Path> taken;
  const auto take = [&](const std::string& path) {
    if (!taken.insert(Normalised(path)).second)
      Fail(Failure::kUsage, "{}: two results would be written here", Printable(path));
  };
  for (const pb::Job& job : plan.jobs()) {
    const pb::JobOptions& options = job.options();
    if (GoesToFolder(options)) take(options.output());
    if (!options.stats().empty() && !options.stats().starts_with("/dev/") &&
        options.stats() != kStandardOutput)
      take(options.stats());
    if (!options.plot().empty()) take(options.plot());
    if (!options.frequency_chart().empty()) FrequencyColumns(job.layout());
    CheckPlotShape(job);
  }
  if (plan.presentation().has_report()) take(plan.presentation().report().output());
}

int Deliver(const Outcome& outcome, const std::optional<Stopwatch>& stopwatch, Cluster& cluster,
            ThreadPool& pool) {
  const pb::Submission& submission = outcome.submission;
  if (submission.status().state() == pb::CANCELLED)
    Fail(Failure::kCancelled, "the submission {} was cancelled", submission.status().id());
  std::vector<int> succeeded;
  std::string failures;
  for (int index = 0; index < submission.status().jobs_size(); ++index) {
    const pb::JobStatus& job = submission.status().jobs(index);
    if (job.state() == pb::SUCCEEDED) {
      succeeded.push_back(index);
    } else if (submission.plan().presentation().from_job_file()) {
      failures += fmt::format("logmill: the job {}: {}\n", Printable(job.name()), job.error());
    } else {
      throw Error(submission.results(index).misused() ? Failure::kUsage : Failure::kBadInput,
                  job.error());
    }
  }

  Say(failures);
  WriteFolders(outcome, succeeded, cluster, pool);
  WriteFiles(outcome, succeeded, cluster, pool);
  try {
    Print(outcome, succeeded, pool);
  } catch (const Error& error) {
    if (error.kind() != Failure::kClosedPipe || failures.empty()) throw;
  }
  Summarise(submission, succeeded, stopwatch);
  return failures.empty() ? 0 : 1;
}

}  // namespace logmill
