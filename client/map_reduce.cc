// `logmill map` and `logmill reduce`: the engine's two halves, for another system to join.
#include "client/commands.h"
#include "client/job_file.h"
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
  uint64_t weight = 0;  // Of the groups, once they have been read or written.
};

void WriteGroups(const pb::Job& job, Partials& partials, ThreadPool& pool) {
  std::mutex mutex;
  partials.weight = 0;
  ForEachMergedPortion(job, std::move(partials.groups), pool, [&](std::span<const Record> records) {
    PartialLines lines(job);
    ByteBuffer out;
    for (const Record record : records) lines.Append(record, out);
    const std::lock_guard lock(mutex);
    partials.weight += lines.weight();
    StandardOutput().Write(out.text());
  });
}

void WriteAccounts(const pb::Job& job, const std::vector<pb::MapAccount>& accounts) {
  ByteBuffer out;
  for (const pb::MapAccount& account : accounts) PartialLines(job).Append(account, out);
  StandardOutput().Write(out.text());
}

// A pipeline, and Spark, drop the exit status or the message. So a failure also goes downstream,
// where it keeps the reduce from giving a part of the answer.
void PassOnFailure(const pb::Job& job, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    pb::MapAccount failed;
    failed.set_failure(error.what());
    WriteAccounts(job, {failed});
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

// The options that decide which lines count, and in which period. The others may differ between
// the maps of one job, or are covered by each line's checksum.
pb::JobOptions SelectionOf(const pb::JobOptions& options) {
  pb::JobOptions selection;
  selection.set_where(std::string(Trim(options.where())));
  selection.set_since(options.since());
  selection.set_until(options.until());
  selection.set_tz(options.tz());
  if (options.has_split()) selection.set_split(options.split());
  return selection;
}

// A reduce need not repeat those options, but may not contradict them.
void CheckOneSelection(const pb::Job& job, const std::vector<pb::MapAccount>& accounts) {
  if (accounts.empty()) return;
  pb::JobOptions expected = accounts[0].selection();
  expected.MergeFrom(SelectionOf(job.options()));
  for (const pb::MapAccount& account : accounts) {
    if (account.selection().SerializeAsString() == expected.SerializeAsString()) continue;
    const auto shown = [](const pb::JobOptions& options) {
      return FlagsOf(options).empty() ? " none of them" : Excerpt(FlagsOf(options), 300);
    };
    Fail(
        Failure::kBadInput,
        "the parts of this job differ in --where, --since, --until or --tz, so their counts cannot "
        "be added\n  one has{}\n  another has{}",
        shown(expected), shown(account.selection()));
  }
}

// Each map says how much its groups hold.
void CheckWhole(const Partials& partials) {
  uint64_t accounted = 0;
  for (const pb::MapAccount& account : partials.accounts) accounted += account.weight();
  if (accounted == partials.weight) return;
  Fail(Failure::kBadInput,
       "a map's output was cut: the groups hold {} counts, and the #account lines tell of {}\n  if "
       "this input is one reducer's share of the keys, give --share",
       WithCommas(partials.weight), WithCommas(accounted));
}

Partials Gather(const pb::Job& job, ThreadPool& pool) {
  const std::vector<InputPath> paths = ExpandInputs(job.options());
  CheckNoTwins(paths);
  LineFeed feed(paths);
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
    std::move(groups).FinishInto(all.groups);
    all.weight += partial.weight();
    std::ranges::move(accounts, std::back_inserter(all.accounts));
  });
  for (const pb::MapAccount& account : all.accounts) {
    if (!account.failure().empty())
      throw Error(Failure::kBadInput, PrintableLines(account.failure()));
  }
  CheckOneSelection(job, all.accounts);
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
  NameList sampled;
  NameList left_out;
  NameList notes;
  for (pb::MapAccount& account : accounts) {
    for (const std::string& path : account.presentation().left_out()) left_out.Add(path);
    for (const std::string& note : account.presentation().notes()) notes.Add(note);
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
    for (const std::string& field : account.sampled_fields()) sampled.Add(field);
  }
  std::vector<InputPath> paths;
  for (const pb::InputFile& file : plan.files()) paths.push_back({file.path(), false});
  CheckNoTwins(paths);
  (*plan.add_jobs() = job)
      .mutable_sampled_fields()
      ->Assign(sampled.names().begin(), sampled.names().end());
  plan.mutable_presentation()->mutable_left_out()->Assign(left_out.names().begin(),
                                                          left_out.names().end());
  plan.mutable_presentation()->mutable_notes()->Assign(notes.names().begin(), notes.names().end());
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
  request.reads_a_part = !file.empty();
  if (offset > 0) {
    request.options.set_header(false);
    request.options.set_no_header(true);
  }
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
  pb::Presentation& presentation = *account.mutable_presentation() = local.plan.presentation();
  if (!file.empty()) {
    for (std::string& path : *presentation.mutable_left_out()) path = path == "-" ? file : path;
    for (std::string& note : *presentation.mutable_notes())
      note = ReplaceAll(note, " -,", fmt::format(" {},", file));
  }
  *account.mutable_selection() = SelectionOf(task.jobs(0).options());
  *account.mutable_files() = local.plan.files();
  account.set_offset(offset);
  *account.mutable_tally() = std::move(output.tally);
  *account.mutable_sampled_fields() = task.jobs(0).sampled_fields();
  return {std::move(output.groups), {account}};
}

void Summarise(const pb::Submission& submission, double seconds) {
  for (const std::string& note : InputNotes(submission.plan().presentation())) Say(note + "\n");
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
  PassOnFailure(job, [&] {
    Partials partials = MapSplit(request, cluster, pool);
    const pb::Submission submission = Joined(job, partials.accounts);
    WriteGroups(job, partials, pool);
    for (pb::MapAccount& account : partials.accounts) account.set_weight(partials.weight);
    WriteAccounts(job, partials.accounts);
    Summarise(submission, stopwatch.seconds());
  });
  return 0;
}

int ReduceLines(const Command& command, Cluster& cluster) {
  ThreadPool pool(command.threads);
  const pb::Job job = JobOverLogs(RequestOf(command));
  if (command.partial) {
    PassOnFailure(job, [&] {
      Partials partials = Gather(job, pool);
      WriteGroups(job, partials, pool);
      WriteAccounts(job, partials.accounts);
    });
    return 0;
  }

  CheckDestinations(job.options(), cluster);
  Partials partials = Gather(job, pool);
  // Each of Hadoop's reducers gets a share.
  if (!command.share && Environment("mapreduce_task_id").empty()) CheckWhole(partials);
  pb::Submission submission = Joined(job, std::move(partials.accounts));
  if (const pb::Plan& plan = submission.plan();
      plan.files().empty() && !InputNotes(plan.presentation()).empty())
    Fail(Failure::kBadInput, "no access log is among the inputs: {}",
         InputNotes(plan.presentation())[0]);
  CheckTally(submission.results(0).tally(), submission.plan().jobs(0), submission.plan());
  if (NeedsRegroup(job)) partials.groups = Regroup(job, std::move(partials.groups), pool, {});
  const Reduced reduced = Reduce(job, std::move(partials.groups), pool, {});
  submission.mutable_results(0)->set_rows(reduced.rows);
  submission.mutable_status()->add_jobs()->set_state(pb::SUCCEEDED);
  return Deliver({submission, [&](int /*job*/) { return ReadAll(reduced.runs); }}, std::nullopt,
                 cluster, pool);
}

}  // namespace logmill
