#include "client/presets.h"

#include <fmt/format.h>

#include "client/job_file.h"
#include "client/web/report_panels.h"
#include "common/file.h"
#include "engine/expr/syntax.h"

namespace logmill {
namespace {

JobRequest Job(const std::string& name, pb::JobOptions options, const std::vector<std::string>& by,
               const std::string& aggregate) {
  options.mutable_by()->Add(by.begin(), by.end());
  if (!aggregate.empty()) options.add_agg(aggregate);
  options.set_output(kStandardOutput);
  return {name, std::move(options)};
}

std::string UrlColumn(const Command& command) {
  return command.url == "url" ? "url" : command.url + " as url";
}

std::vector<JobRequest> Hits(const Command& command) {
  JobRequest count = Job("count", command.options, {UrlColumn(command)}, "count as hits");
  JobRequest frequency = Job("frequency", {}, {"hits"}, "count as urls");
  frequency.options.set_from(count.name);
  (command.frequency ? count : frequency).options.clear_output();
  if (command.frequency) {
    frequency.options.mutable_sort()->Swap(count.options.mutable_sort());
    if (count.options.has_top()) frequency.options.set_top(count.options.top());
    count.options.clear_top();
  }
  // With --per, each period has its own distribution.
  const bool periods = !command.options.per().empty();
  if (periods) frequency.options.set_by(0, "period, hits");
  if (frequency.options.sort().empty())
    frequency.options.add_sort(periods ? "period,hits" : "hits");
  return {count, frequency};
}

JobRequest PageViews(const Command& command) {
  JobRequest job = Job("pvuv", command.options, {UrlColumn(command)}, "count as pv");
  if (command.visitor.empty()) {
    job.fit = [](const JobRequest& request, const Names& fields) {
      std::vector jobs = {request};
      if (IndexOf(fields, "host")) jobs[0].options.add_agg("distinct(host) as uv");
      return jobs;
    };
  } else {
    job.options.add_agg(fmt::format("distinct({}) as uv", fmt::join(command.visitor, ", ")));
  }
  return job;
}

JobRequest Visits(const Command& command) {
  const std::string fields =
      command.visitor.empty() ? "host" : fmt::format("{}", fmt::join(command.visitor, ", "));
  const bool several = ParseColumns("--visitor", fields).size() > 1;
  JobRequest job =
      Job("visits", command.options, {(several ? "join(" + fields + ")" : fields) + " as visitor"},
          "count as visits");
  if (job.options.per().empty()) job.options.set_per("day");
  return job;
}

JobRequest Words(const Command& command) {
  JobRequest job = Job("words", command.options, {"word"}, "count");
  job.options.set_split(job.options.delimiter());
  job.options.clear_delimiter();
  return job;
}

// Its one aggregate, if it has any, is the one that counts visitors.
JobRequest Report(const Command& command) {
  JobRequest job = Job(
      "report", command.options, {},
      command.visitor.empty() ? "" : fmt::format("distinct({})", fmt::join(command.visitor, ", ")));
  job.options.clear_output();
  job.options.set_validate(true);
  job.fit = ReportJobs;
  job.avoids_doubts = true;
  return job;
}

std::vector<JobRequest> UndirectedJobs(const Command& command) {
  if (command.name == "run") return ReadJobFile(command.argument);
  if (command.name == "hits") return Hits(command);
  if (command.name == "pvuv") return {PageViews(command)};
  if (command.name == "visits") return {Visits(command)};
  if (command.name == "words") return {Words(command)};
  return {Job("query", command.options, {}, "")};
}

}  // namespace

std::vector<JobRequest> JobsOf(const Command& command) {
  if (command.name == "report") return {Report(command)};
  std::vector<JobRequest> jobs = UndirectedJobs(command);
  std::vector<std::pair<std::string, pb::JobOptions*>> options;
  options.reserve(jobs.size());
  for (JobRequest& job : jobs) options.emplace_back(job.name, &job.options);
  DirectOutput(command.options, command.name == "run", options);
  return jobs;
}

void DirectOutput(const pb::JobOptions& given, bool from_job_file,
                  const std::vector<std::pair<std::string, pb::JobOptions*>>& jobs) {
  if (!given.stats().empty()) jobs[0].second->set_stats(given.stats());
  const auto printed = std::ranges::find_if(
      jobs, [](const auto& job) { return job.second->output() == kStandardOutput; });
  for (const auto& [name, options] : jobs) {
    if (!given.plot().empty() || !given.chart().empty()) {
      const bool drawn = options == (printed == jobs.end() ? jobs[0] : *printed).second;
      options->set_plot(drawn ? given.plot() : "");
      options->set_chart(drawn ? given.chart() : "");
    }
    if (!given.as().empty() || !given.separator().empty()) {
      options->set_as(given.as());
      options->set_separator(given.separator());
    }
    if (given.output().empty() || given.output() == kStandardOutput) continue;
    const Path folder = given.output();
    if (from_job_file) {
      options->set_output(folder / name);
      if (!options->frequency_chart().empty()) options->set_frequency_chart(options->output());
    } else if (options->from().empty()) {
      options->set_output(folder);
    } else {
      options->set_output(folder / "out2");
      options->set_frequency_chart(folder);
    }
  }
}

}  // namespace logmill
