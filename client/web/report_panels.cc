#include "client/web/report_panels.h"

#include <fmt/format.h>
#include "common/text.h"
#include "engine/expr/query.h"

namespace logmill {
namespace {

// An aggregate of a field that the input lacks is left out, so semicolons part them here.
constexpr Text kTraffic = "count as hits; distinct(host) as visitors; sum(bytes) as bytes";
constexpr Text kHosts = "distinct(host)";
constexpr Text kWeight = "count as hits; sum(bytes) as bytes";
constexpr Text kHits = "count as hits";
constexpr Text kSummed = "sum(hits) as hits";
constexpr Text kServed = "(status >= 200 and status < 300 or status = 304)";
constexpr Text kPeople = R"(agent != "-" and not is_bot(agent))";

constexpr auto kPanels = std::to_array<Panel>({
    {"totals",
     "Totals",
     {.agg = "count as hits; distinct(host) as visitors; sum(bytes) as bytes; min(time) as first; "
             "max(time) as last"}},
    {"periods", "Over time", {.agg = kTraffic}},  // Only with --per.
    {"hours", "Over time", {.per = "hour", .agg = kTraffic}},
    {"days", "Over time", {.per = "day", .agg = kTraffic}},
    {"week",
     "Hour by weekday",
     {.by = "weekday(time) as weekday, hour(time) as hour", .agg = kHits, .sort = "weekday,hour"},
     "hours",
     {.by = "weekday(period) as weekday, hour(period) as hour",
      .agg = kSummed,
      .sort = "weekday,hour"}},
    {"urls", "", {.by = "url", .agg = kHits}},
    {"frequency",
     "Frequency distribution",
     {.by = "url"},
     "urls",
     {.by = "hits", .agg = "count as urls", .sort = "hits"}},
    {"pages",
     "Top pages",
     {.where = R"(path != "-" and not is_static(path))",
      .by = "path",
      .agg = "count as views; distinct(host) as visitors",
      .where_known = kServed}},
    {"static",
     "Static files",
     {.where = "is_static(path)", .by = "path", .agg = kWeight, .where_known = kServed}},
    {"status", "Status codes", {.by = "status", .agg = kWeight}},
    {"missing", "Not found (404)", {.where = "status = 404", .by = "path", .agg = kHits}},
    {"referers",
     "Referring sites",
     {.where = R"(referer != "-")", .by = "domain(referer) as site", .agg = kHits}},
    {"clients", "Clients", {.by = "host", .agg = kWeight}},
    {"agents", "", {.by = "agent", .agg = kHits}},
    {"browsers",
     "Browsers",
     {.where = kPeople, .by = "browser(agent) as browser", .agg = kHits},
     "agents",
     {.where = kPeople, .by = "browser(agent) as browser", .agg = kSummed}},
    {"systems",
     "Systems",
     {.where = kPeople, .by = "os(agent) as system", .agg = kHits},
     "agents",
     {.where = kPeople, .by = "os(agent) as system", .agg = kSummed}},
    {"bots",
     "Bots",
     {.where = "is_bot(agent)", .by = "browser(agent) as bot", .agg = kHits},
     "agents",
     {.where = "is_bot(agent)", .by = "browser(agent) as bot", .agg = kSummed}},
    {"vhosts", "Virtual hosts", {.where = R"(vhost != "-")", .by = "vhost", .agg = kTraffic}},
    {"durations",
     "Response time, in seconds",
     {.where = R"(duration != "-")",
      .agg = "p50(duration) as p50; p90(duration) as p90; p95(duration) as p95; p99(duration) as "
             "p99; max(duration) as max"}},
    {"slowest",
     "Slowest paths, in seconds",
     {.where = R"(duration != "-" and path != "-")",
      .by = "path",
      .agg = "p95(duration) as p95; p50(duration) as p50; max(duration) as max; count as hits"}},
});

pb::JobOptions Asking(const Question& question, pb::JobOptions options) {
  if (!question.where.empty()) {
    options.set_where(options.where().empty()
                          ? std::string(question.where)
                          : fmt::format("({}) and {}", options.where(), question.where));
  }
  options.set_per(std::string(question.per));
  if (!question.by.empty()) options.add_by(std::string(question.by));
  if (!question.sort.empty()) options.add_sort(std::string(question.sort));
  return options;
}

bool CanAnswer(const Question& question, Text aggregate, const Names& fields) {
  pb::Job job;
  *job.mutable_options() = Asking(question, {});
  job.mutable_options()->add_agg(std::string(aggregate));
  return std::ranges::all_of(Query(job).fields, [&](const FieldUse& field) {
    return IndexOf(fields, field.name).has_value();
  });
}

std::string Chosen(Text list, const std::function<bool(Text)>& wanted) {
  Names aggregates = Split(list, "; ");
  std::erase_if(aggregates, std::not_fn(wanted));
  return fmt::format("{}", fmt::join(aggregates, ", "));
}

}  // namespace

std::span<const Panel> Panels() { return kPanels; }

std::vector<JobRequest> ReportJobs(const JobRequest& report, const Names& offered) {
  pb::JobOptions common = report.options;
  common.clear_agg();
  // What --visitor names must exist, so it is put in after the aggregates have been chosen.
  const std::string visitors =
      report.options.agg().empty() ? std::string(kHosts) : report.options.agg(0);
  Names fields = offered;
  if (!common.time().empty()) fields.emplace_back("time");

  std::vector<JobRequest> jobs;
  for (const Panel& panel : kPanels) {
    const bool derived = !panel.from.empty();
    if (!CanAnswer(panel.question, "count", fields) ||
        (panel.name == "periods" && common.per().empty()))
      continue;
    pb::JobOptions options = derived ? Asking(panel.shortcut, {}) : Asking(panel.question, common);
    if (const Text more = panel.question.where_known;
        !more.empty() && CanAnswer({.where = more}, "count", fields))
      options.set_where(fmt::format("{} and {}", options.where(), more));
    if (panel.name == "periods") options.set_per(common.per());
    options.set_from(std::string(panel.from));
    const auto is_wanted = [&](Text aggregate) {
      return (aggregate.starts_with(kHosts) && visitors != kHosts) ||
             CanAnswer({}, aggregate, fields);
    };
    options.add_agg(derived ? std::string(panel.shortcut.agg)
                            : ReplaceAll(Chosen(panel.question.agg, is_wanted), kHosts, visitors));
    if (!jobs.empty()) options.clear_stats();
    jobs.push_back({std::string(panel.name), std::move(options)});
  }
  return jobs;
}

pb::JobOptions QueryOf(const Panel& panel, const pb::JobOptions& report,
                       const pb::JobOptions& job) {
  pb::JobOptions query = job;
  if (!panel.from.empty()) {
    query = Asking(panel.question, report);
    query.add_agg(std::string(panel.question.agg));
  }
  query.clear_output();
  query.clear_stats();
  return query;
}

}  // namespace logmill
