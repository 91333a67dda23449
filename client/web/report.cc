#include "client/web/report.h"

#include <fmt/chrono.h>

#include "client/job_file.h"
#include "client/output/json.h"
#include "client/output/summary.h"
#include "client/web/chart_json.h"
#include "client/web/report_panels.h"
#include "client/web/table_json.h"
#include "client/web/web_page.h"
#include "common/duration.h"
#include "common/store_path.h"
#include "common/text.h"
#include "engine/job/tally.h"

namespace logmill {
namespace {

// Fifteen tables, two charts, and every panel's command stay well within the page's limit.
constexpr size_t kLeadersOfTable = 200;
constexpr size_t kBytesOfTable = 60'000;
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

bool IsCharted(const pb::Job& job) {
  return !job.options().per().empty() || job.name() == "frequency";
}

std::string PanelJson(const Panel& panel, const Result& result, Text command) {
  const pb::Job& job = result.job();
  const std::string& per = job.options().per();
  const std::string command_json = InScript(JsonString(command));
  return fmt::format(R"({{"name":"{}","title":"{}{}","command":{},"table":{},"chart":{}}})",
                     per.empty() ? panel.name : "time", panel.title,
                     per.empty() ? "" : ", by " + per,
                     command_json.size() <= kLongestCommand ? command_json : R"("")",
                     TableJson(result, {KnownOrders(result), kLeadersOfTable, kBytesOfTable}),
                     IsCharted(job) ? ChartJson(result) : "null");
}

// The hour with the most hits, and those hits. The first such, if there are several.
std::string BusiestHourJson(const Outcome& outcome, ThreadPool& pool) {
  const auto& jobs = outcome.submission.plan().jobs();
  const auto hours = std::ranges::find(jobs, "hours", &pb::Job::name);
  if (hours == jobs.end()) return "null";
  std::string json = "null";
  uint64_t most = 0;
  Result(outcome, static_cast<int>(hours - jobs.begin()), pool)
      .Visit([&](std::span<const Text> cells) {
        const uint64_t hits = ParseNumber<uint64_t>(cells[1]).value_or(0);
        if (hits > most)
          json = fmt::format(R"({{"hour":{},"hits":{}}})", JsonString(cells[0]), hits);
        most = std::max(most, hits);
        return true;
      });
  return json;
}

}  // namespace

void KeepOnlyRowsOfPage(pb::Plan& plan) {
  for (pb::Job& job : *plan.mutable_jobs()) {
    const bool is_read = std::ranges::any_of(
        plan.jobs(), [&](const pb::Job& other) { return other.options().from() == job.name(); });
    job.set_is_scratch(std::ranges::find(Panels(), job.name(), &Panel::name)->title.empty());
    if (!is_read && !IsCharted(job)) job.set_leaders_kept(kLeadersOfTable);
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
    panels.push_back(PanelJson(*panel, {outcome, index, pool},
                               CommandOf(*panel, report, job, has_rejects, cluster_flags)));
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
      R"("stats":{},"busiest":{},"panels":[{}]}})",
      JsonString(Excerpt(Trim(InputsText(report) + FlagsOf(filters)), 500)),
      fmt::gmtime(UnixSeconds()), LOGMILL_VERSION,
      JsonString(Excerpt(submission.plan().presentation().visitor())), fmt::join(notes, ","),
      StatsJson(submission, 0, kRejectsShown), BusiestHourJson(outcome, pool),
      fmt::join(panels, ","));
  return WebPage("report", json);
}

}  // namespace logmill
