// `logmill map` and `logmill reduce`: the engine's two halves, for another system to join.
#include "client/commands.h"
#include "client/local_plan.h"
#include "client/output/delivery.h"
#include "client/output/summary.h"
#include "client/output/terminal.h"
#include "client/presets.h"
#include "client/relative_time.h"
#include "common/decimal.h"
#include "common/program.h"
#include "common/store_path.h"
#include "engine/job/map.h"
#include "engine/job/partial_lines.h"
#include "engine/job/reduce.h"
#include "engine/job/tally.h"

namespace logmill {
namespace {

// A key may be several fields of a megabyte, and escaped.
constexpr size_t kLongestPartialLine = 256 << 20;

struct Partials {
  Partitions groups;
  std::vector<pb::MapAccount> accounts;
};

void Write(const pb::Job& job, Partials partials, ThreadPool& pool) {
  std::mutex mutex;
  ForEachMergedPortion(job, std::move(partials.groups), pool, [&](std::span<const Record> records) {
    PartialLines lines(job);
    ByteBuffer out;
    for (const Record record : records) lines.Append(record, out);
    const std::lock_guard lock(mutex);
    StandardOutput().Write(out.text());
  });
  ByteBuffer out;
  for (const pb::MapAccount& account : partials.accounts) PartialLines(job).Append(account, out);
  StandardOutput().Write(out.text());
}

// A pipeline, and Spark, drop the exit status or the message. So a failure also goes downstream,
// where it keeps the reduce from giving a part of the answer.
void PassOnFailure(const pb::Job& job, ThreadPool& pool, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    Partials failed{{}, {pb::MapAccount()}};
    failed.accounts[0].set_failure(error.what());
    Write(job, std::move(failed), pool);
    throw;
  }
}

// Gives whole lines of some streams to any thread that asks.
class LineFeed {
 public:
  explicit LineFeed(std::vector<InputPath> paths) : paths_(std::move(paths)) {}

  // Returns the name of their file, or nothing at the end.
  std::optional<std::string> Next(ByteBuffer& lines) {
    const std::lock_guard lock(mutex_);
    while (!text_ || text_->Peek(1).empty()) {
      if (next_ == paths_.size()) return std::nullopt;
      const std::string& path = paths_[next_++].path;
      name_ = path == "-" ? "standard input" : Printable(path);
      text_ = Unwrap(StreamOf(OpenInput(path)), {name_, "", false}).text;
    }
    Text whole;
    for (size_t size = kDefaultPieceSize; whole.empty(); size *= 2) {
      if (size > kLongestPartialLine) Fail(Failure::kBadInput, "{}: a line never ends", name_);
      const Text ahead = text_->Peek(size);
      whole = ahead.size() < size ? ahead : ahead.substr(0, ahead.rfind('\n') + 1);
    }
    lines.Clear();
    lines.Append(whole);
    text_->Skip(whole.size());
    return name_;
  }

 private:
  std::mutex mutex_;
  std::vector<InputPath> paths_;
  size_t next_ = 0;
  std::string name_;
  std::unique_ptr<PeekableStream> text_;
};

Partials Gather(const pb::Job& job, ThreadPool& pool) {
  LineFeed feed(ExpandInputs(job.options()));
  std::mutex mutex;
  Partials all;
  pool.RunLanes([&] {
    PartialLines partial(job);
    GroupTable groups(partial.shape(), job.seed());
    std::vector<pb::MapAccount> accounts;
    ByteBuffer lines;
    while (const std::optional<std::string> file = feed.Next(lines))
      WithContext(*file, [&] { partial.Read(lines.text(), groups, accounts); });
    const std::lock_guard lock(mutex);
    all.groups.Absorb(std::move(groups).Finish());
    std::ranges::move(accounts, std::back_inserter(all.accounts));
  });
  for (const pb::MapAccount& account : all.accounts) {
    if (!account.failure().empty())
      throw Error(Failure::kBadInput, PrintableLines(account.failure()));
  }
  return all;
}

// The splits of a file are put in order, so that its lines get their own numbers.
pb::Submission Joined(const pb::Job& job, std::vector<pb::MapAccount> accounts) {
  std::ranges::sort(accounts, {}, [](const pb::MapAccount& account) {
    return std::pair(account.files().empty() ? "" : account.files(0).path(), account.offset());
  });
  pb::Submission all;
  pb::Plan& plan = *all.mutable_plan();
  pb::Scan& scan = *plan.add_scans();
  scan.add_jobs(0);
  pb::Tally& tally = *all.add_results()->mutable_tally();
  Names sampled;
  for (pb::MapAccount& account : accounts) {
    const bool goes_on = account.offset() > 0 && account.files_size() == 1 &&
                         !plan.files().empty() &&
                         plan.files().rbegin()->path() == account.files(0).path();
    const auto first = static_cast<uint32_t>(plan.files_size() - (goes_on ? 1 : 0));
    for (int i = goes_on ? 1 : 0; i < account.files_size(); ++i) {
      scan.add_files(static_cast<uint32_t>(plan.files_size()));
      plan.add_files()->set_path(account.files(i).path());
    }
    for (pb::FileTally& file : *account.mutable_tally()->mutable_files()) {
      if (std::cmp_greater_equal(file.file(), account.files_size())) FailOnCorruptData();
      file.set_file(first + file.file());
    }
    AppendTally(account.tally(), tally);
    for (const std::string& field : account.sampled_fields()) AddName(sampled, field);
  }
  std::vector<InputPath> paths;
  for (const pb::InputFile& file : plan.files()) paths.push_back({file.path(), false});
  CheckNoTwins(paths);
  (*plan.add_jobs() = job).mutable_sampled_fields()->Assign(sampled.begin(), sampled.end());
  return all;
}

JobRequest RequestOf(const Command& command) {
  if (std::ranges::any_of(command.options.input(), IsRemote))
    Fail(Failure::kUsage, "{} reads standard input, or files on this machine", command.name);
  for (const std::string& time : {command.options.since(), command.options.until()}) {
    if (const std::string whole = ResolveRelativeTime(time, command.options.tz()); whole != time) {
      Fail(Failure::kUsage, "each task would take '{}' from its own clock\n  write it out: '{}'",
           Printable(time), Printable(whole));
    }
  }
  return JobsOf(command).at(0);
}

// Hadoop Streaming tells a mapper where its lines are from, and deploy/spark does the same.
Partials MapSplit(JobRequest request, Cluster& cluster, ThreadPool& pool) {
  const std::string file = Environment("mapreduce_map_input_file");
  const uint64_t offset =
      ParseNumber<uint64_t>(Environment("mapreduce_map_input_start")).value_or(0);
  if (!file.empty() && IsExcluded(file, request.options)) return {};
  if (offset > 0) request.options.set_header(false);
  LocalPlan local = MakePlan({std::move(request)}, 0, cluster, pool);
  pb::Task task;
  *task.mutable_jobs() = local.plan.jobs();
  *task.mutable_extents() = local.plan.scans(0).extents();
  if (!file.empty() && local.plan.files_size() == 1 && local.plan.files(0).path() == "-") {
    local.plan.mutable_files(0)->set_path(file);
    for (pb::Extent& extent : *task.mutable_extents()) extent.set_path(file);
  }

  MapCounters counters;
  const auto open = [&](const pb::Extent& extent) {
    return local.files[extent.file()]->Open(extent);
  };
  MapOutput output = std::move(Map(task, open, pool, counters, {}).at(0));
  // Whether a file is mostly rejected shows only when its splits are together again.
  (file.empty() ? CheckFiles : CheckLines)(output.tally, task.jobs(0), local.plan);
  pb::MapAccount account;
  *account.mutable_files() = local.plan.files();
  account.set_offset(offset);
  *account.mutable_tally() = std::move(output.tally);
  *account.mutable_sampled_fields() = task.jobs(0).sampled_fields();
  return {std::move(output.groups), {account}};
}

void Summarise(const pb::Submission& submission, double seconds) {
  Say(SummaryText(submission, 0, seconds));
  if (Environment("mapreduce_task_id").empty()) return;
  const pb::FileTally total = TotalOf(submission.results(0).tally());
  for (const auto& [fate, lines] : {std::pair("counted", total.counted()),
                                    {"filtered", total.filtered()},
                                    {"rejected", total.rejected()},
                                    {"skipped", total.skipped()}}) {
    Say(fmt::format("reporter:counter:logmill,lines {},{}\n", fate, lines));
  }
}

}  // namespace

int MapLines(const Command& command, Cluster& cluster) {
  const Stopwatch stopwatch;
  ThreadPool pool(command.threads);
  const JobRequest request = RequestOf(command);
  const pb::Job job = JobOverLogs(request);
  PassOnFailure(job, pool, [&] {
    Partials partials = MapSplit(request, cluster, pool);
    const pb::Submission submission = Joined(job, partials.accounts);
    Write(job, std::move(partials), pool);
    Summarise(submission, stopwatch.seconds());
  });
  return 0;
}

int ReduceLines(const Command& command, Cluster& cluster) {
  ThreadPool pool(command.threads);
  const pb::Job job = JobOverLogs(RequestOf(command));
  if (command.partial) {
    PassOnFailure(job, pool, [&] { Write(job, Gather(job, pool), pool); });
    return 0;
  }

  CheckDestinations(job.options(), cluster);
  Partials partials = Gather(job, pool);
  const bool accounted = !partials.accounts.empty();
  pb::Submission submission = Joined(job, std::move(partials.accounts));
  CheckTally(submission.results(0).tally(), submission.plan().jobs(0), submission.plan());
  if (NeedsRegroup(job)) partials.groups = Regroup(job, std::move(partials.groups), pool, {});
  const std::vector<StoredRun> runs = Reduce(job, std::move(partials.groups), pool, {});
  submission.mutable_results(0)->set_rows(CountRows(runs));
  if (!accounted && CountRows(runs) > 0)
    Say("no map's #account line came: this is one reducer's share, or a map's output was cut\n");
  submission.mutable_status()->add_jobs()->set_state(pb::SUCCEEDED);
  return Deliver({submission, [&](int /*job*/) { return ReadAll(runs); }}, std::nullopt, cluster,
                 pool);
}

}  // namespace logmill
