#include "client/output/report.h"

#include <fmt/chrono.h>

#include "client/job_file.h"
#include "client/output/json.h"
#include "client/output/summary.h"
#include "client/output/web_page.h"
#include "client/report_panels.h"
#include "common/duration.h"
#include "common/store_path.h"
#include "common/text.h"
#include "engine/job/tally.h"

namespace logmill {
namespace {

// Fifteen tables, two series, and every panel's command stay well within the page's limit.
constexpr RowLimits kTable = {200, 40'000};
constexpr RowLimits kSeries = {25'000, 250'000};
constexpr size_t kLongestInputs = 4000;
constexpr size_t kLongestCommand = 12'000;
constexpr size_t kRejectsShown = 10;
constexpr size_t kNotesShown = 10;
constexpr uint64_t kMostHoursDrawn = 15 * 24;

std::string InputsText(const pb::JobOptions& options) {
  std::string inputs;
  for (const std::string& input : options.input()) inputs += " " + ShellWord(input);
  return inputs.size() <= kLongestInputs ? inputs : " FILE...";
}

std::string CommandOf(const Panel& panel, const pb::JobOptions& report, const pb::Job& job,
                      bool has_rejects, Text cluster_flags) {
  pb::JobOptions query = QueryOf(panel, report, job.options());
  if (!has_rejects) query.clear_validate();
  // A distribution is two jobs, which `hits` runs.
  const bool is_frequency = panel.name == "frequency";
  if (is_frequency) {
    query.clear_by();
    query.clear_agg();
  }
  query.clear_input();
  return fmt::format("logmill {}{}{}{}{}", is_frequency ? "hits" : "query", InputsText(report),
                     is_frequency ? " --frequency" : "", FlagsOf(query),
                     std::ranges::any_of(report.input(), IsRemote) ? cluster_flags : "");
}

// The one that --per asks for, or else the finest that can be read.
Text SeriesOverTime(const pb::Submission& submission) {
  const auto& jobs = submission.plan().jobs();
  if (std::ranges::count(jobs, "periods", &pb::Job::name) > 0) return "periods";
  const auto hours = std::ranges::find(jobs, "hours", &pb::Job::name);
  return hours != jobs.end() && submission.results(static_cast<int>(hours - jobs.begin())).rows() <=
                                    kMostHoursDrawn
             ? "hours"
             : "days";
}

RowLimits LimitsOf(const pb::Job& job) {
  return !job.options().per().empty() || job.name() == "frequency" ? kSeries : kTable;
}

}  // namespace

void KeepOnlyRowsOfPage(pb::Plan& plan) {
  for (pb::Job& job : *plan.mutable_jobs()) {
    const bool is_read = std::ranges::any_of(
        plan.jobs(), [&](const pb::Job& other) { return other.options().from() == job.name(); });
    job.set_is_scratch(std::ranges::find(Panels(), job.name(), &Panel::name)->title.empty());
    if (!is_read) job.set_rows_shown(LimitsOf(job).rows);
  }
}

std::string ReportPage(const Outcome& outcome, Text cluster_flags, ThreadPool& pool) {
  const pb::Submission& submission = outcome.submission;
  const pb::JobOptions& report = submission.plan().presentation().report();
  const bool has_rejects = TotalOf(submission.results(0).tally()).rejected() > 0;
  std::vector<std::string> panels;
  for (int index = 0; index < submission.plan().jobs_size(); ++index) {
    const pb::Job& job = submission.plan().jobs(index);
    const auto panel = std::ranges::find(Panels(), job.name(), &Panel::name);
    const bool over_time = !job.options().per().empty();
    if (panel == Panels().end() || panel->title.empty() ||
        (over_time && job.name() != SeriesOverTime(submission)))
      continue;
    const std::string command =
        JsonString(CommandOf(*panel, report, job, has_rejects, cluster_flags));
    panels.push_back(fmt::format(
        R"({{"name":"{}","title":"{}","command":{},{}}})", over_time ? "time" : panel->name,
        panel->title,
        ReplaceAll(command, "<", "\\u003c").size() <= kLongestCommand ? command : R"("")",
        ResultJson(outcome, index, LimitsOf(job), pool)));
  }
  pb::JobOptions filters;
  filters.set_where(report.where());
  filters.set_since(report.since());
  filters.set_until(report.until());
  filters.set_tz(report.tz());
  std::vector<std::string> notes = InputNotes(submission.plan().presentation());
  notes.resize(std::min(notes.size(), kNotesShown));
  std::ranges::move(ForwardingNotes(submission, 0), std::back_inserter(notes));
  for (std::string& note : notes) note = JsonString(Excerpt(ReplaceAll(note, "\n ", ";"), 600));
  const std::string json = fmt::format(
      R"({{"source":{},"made":"{:%Y-%m-%d %H:%M} UTC","version":"{}","visitor":{},"notes":[{}],)"
      R"("stats":{},"panels":[{}]}})",
      JsonString(Excerpt(Trim(InputsText(report) + FlagsOf(filters)), 500)),
      fmt::gmtime(UnixSeconds()), LOGMILL_VERSION,
      JsonString(Excerpt(submission.plan().presentation().visitor())), fmt::join(notes, ","),
      StatsJson(submission, 0, kRejectsShown), fmt::join(panels, ","));
  return WebPage("logmill report", "report.js", json);
}

}  // namespace logmill
