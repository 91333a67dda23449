#include "master/planner.h"

#include <set>

#include "common/error.h"
#include "engine/aggregate/partitions.h"
#include "engine/expr/query.h"
#include "engine/input/extents.h"
#include "engine/job/reduce.h"

namespace logmill {
namespace {

using Split = std::vector<pb::Extent>;

constexpr size_t kMaxSplits = 1'000'000;

[[noreturn]] void FailAsMalformed(Text what) {
  Fail(Failure::kBadInput, "the plan is malformed: {}", what);
}

TaskSpec WhereToRead(const pb::Extent& extent) {
  if (!extent.local().worker().empty()) return {{extent.local().worker()}, true};
  const pb::BlockSpan& span =
      extent.sequence().spans().empty() ? extent.chunks() : extent.sequence().spans(0);
  return {{span.homes().begin(), span.homes().end()}};
}

uint64_t SizeOf(const pb::Extent& extent) {
  if (extent.local().has_length()) return extent.local().length();
  uint64_t size = extent.local().pin().size() + extent.chunks().bytes();
  for (const pb::BlockSpan& span : extent.sequence().spans()) size += span.bytes();
  return size;
}

// A map of a few leftover bytes would keep the reducers waiting for little work.
std::vector<Split> WithoutScraps(std::vector<Split> splits, uint64_t split_size) {
  std::vector<Split> kept;
  for (Split& split : splits) {
    const bool joins = !kept.empty() && BytesOf(split) < split_size / 16 &&
                       WhereToRead(kept.back()[0]).homes == WhereToRead(split[0]).homes;
    std::ranges::move(split, std::back_inserter(joins ? kept.back() : kept.emplace_back()));
  }
  return kept;
}

// A split is about `split_size` bytes that lie on the same workers.
std::vector<Split> CutIntoSplits(const pb::Scan& scan, uint64_t split_size) {
  if (split_size == 0) split_size = UINT64_MAX;
  std::vector<Split> splits(1);
  uint64_t room = split_size;
  const pb::Format* format = &pb::Format::default_instance();
  for (const pb::Extent& extent : scan.extents()) {
    if (extent.has_format()) format = &extent.format();
    const bool can_cut = extent.local().has_length();
    uint64_t left = SizeOf(extent);
    do {
      if (!splits.back().empty() &&
          (room == 0 || WhereToRead(splits.back()[0]).homes != WhereToRead(extent).homes)) {
        splits.emplace_back();
        room = split_size;
      }
      const uint64_t taken = can_cut ? std::min(left, room) : left;
      pb::Extent& part =
          splits.back().emplace_back(splits.back().empty() ? WithFormat(extent, *format) : extent);
      if (can_cut) {
        part.mutable_local()->set_offset(extent.local().offset() + extent.local().length() - left);
        part.mutable_local()->set_length(taken);
      }
      room -= std::min(room, taken);
      left -= taken;
      if (splits.size() > kMaxSplits || left / split_size > kMaxSplits)
        Fail(Failure::kBadInput, "a job has at most {} splits; use a larger --split-size",
             kMaxSplits);
    } while (left > 0);
  }
  return WithoutScraps(std::move(splits), split_size);
}

// Plans come from the network, and all that reads one later goes by its indexes.
void CheckIndexes(const pb::Plan& plan) {
  if (plan.jobs().empty() || plan.jobs_size() > kMaxJobs) FailAsMalformed("its number of jobs");
  std::set<std::string> names;
  for (const pb::Job& job : plan.jobs()) {
    if (!names.insert(job.name()).second) FailAsMalformed("two jobs have one name");
    if (Query(job).layout.SerializeAsString() != job.layout().SerializeAsString())
      FailAsMalformed("a job has other columns than it says");
  }
  const auto is_file = [&](uint32_t file) { return std::cmp_less(file, plan.files_size()); };
  for (const pb::Scan& scan : plan.scans()) {
    if (!std::ranges::all_of(scan.files(), is_file) ||
        !std::ranges::all_of(scan.extents(), is_file, &pb::Extent::file))
      FailAsMalformed("a scan names a wrong file");
    if (!std::ranges::all_of(scan.extents(), LiesInItsFile))
      FailAsMalformed("an extent lies outside its file");
    if (scan.jobs().empty()) FailAsMalformed("a scan has no job");
  }
}

class Planner {
 public:
  explicit Planner(const pb::Plan& plan) : plan_(plan) {
    out_.reducers = std::clamp<size_t>(plan.reducers(), 1, kPartitions);
  }

  void AddScan(const pb::Scan& scan) {
    PlannedStage stage{pb::Task::MAP,
                       {scan.jobs().begin(), scan.jobs().end()},
                       CutIntoSplits(scan, plan_.split_size()),
                       std::nullopt};
    StageSpec spec{{}, {}, false, true};
    for (const Split& split : stage.splits)
      spec.tasks.push_back(split.empty() ? TaskSpec() : WhereToRead(split[0]));
    const bool has_pipe = std::ranges::any_of(scan.extents(), IsPipe);
    for (const Split& split : stage.splits) stage.bytes += has_pipe ? 0 : BytesOf(split);
    for (const int job : stage.jobs) {
      if (job < 0 || job >= plan_.jobs_size() ||
          !scan_of_job_.emplace(job, out_.stages.size()).second) {
        FailAsMalformed("a scan names a wrong job");
      }
    }
    Add(std::move(stage), std::move(spec));
  }

  void AddJob(int job) {
    JobStages stages{};
    stages.map = scan_of_job_.contains(job) ? scan_of_job_[job] : AddMapOfResult(job);
    stages.first_own = out_.stages.size();
    const auto add = [&](pb::Task::Kind kind, size_t need) {
      return Add({kind, {job}, {}, std::nullopt},
                 {{need}, Anywhere(), kind == pb::Task::REDUCE, false});
    };
    stages.reduce =
        add(pb::Task::REDUCE,
            NeedsRegroup(plan_.jobs(job)) ? add(pb::Task::REGROUP, stages.map) : stages.map);
    out_.jobs.push_back(stages);
  }

  StagePlan Finish() && { return std::move(out_); }

 private:
  size_t AddMapOfResult(int job) {
    for (int source = 0; source < job; ++source) {
      if (plan_.jobs(source).name() != plan_.jobs(job).options().from()) continue;
      return Add({pb::Task::MAP, {job}, {}, source},
                 {{out_.jobs[source].reduce}, Anywhere(), false, true});
    }
    FailAsMalformed("a job has no input");
  }

  [[nodiscard]] std::vector<TaskSpec> Anywhere() const {
    return std::vector<TaskSpec>(out_.reducers);
  }

  size_t Add(PlannedStage stage, StageSpec spec) {
    out_.stages.push_back(std::move(stage));
    out_.specs.push_back(std::move(spec));
    return out_.stages.size() - 1;
  }

  const pb::Plan& plan_;
  std::map<int, size_t> scan_of_job_;
  StagePlan out_;
};

}  // namespace

uint64_t BytesOf(std::span<const pb::Extent> split) {
  uint64_t bytes = 0;
  for (const pb::Extent& extent : split) bytes += SizeOf(extent);
  return bytes;
}

// Each map learns the frequent keys anew and sends them on, so maps are few and large. Two for each
// worker still let a quick one help a slow one.
void FitToCluster(pb::Plan& plan, size_t workers) {
  constexpr uint64_t kSmallestSplit = 4 << 20;
  constexpr uint64_t kLargestSplit = 256 << 20;  // Another job may have to wait for one.
  uint64_t bytes = 0;
  for (const pb::Scan& scan : plan.scans()) {
    for (const pb::Extent& extent : scan.extents()) bytes += SizeOf(extent);
  }
  // A little less than an even share, since a split takes its last block whole.
  const uint64_t share = bytes / (2 * workers) / 50 * 49;
  if (plan.split_size() == 0) plan.set_split_size(std::clamp(share, kSmallestSplit, kLargestSplit));
  const uint64_t worthwhile = bytes / std::min(plan.split_size(), kSmallestSplit) + 1;
  plan.set_reducers(static_cast<uint32_t>(std::min<uint64_t>(workers, worthwhile)));
}

StagePlan PlanStages(const pb::Plan& plan) {
  CheckIndexes(plan);
  Planner planner(plan);
  for (const pb::Scan& scan : plan.scans()) planner.AddScan(scan);
  for (int job = 0; job < plan.jobs_size(); ++job) planner.AddJob(job);
  return std::move(planner).Finish();
}

}  // namespace logmill
