#include "master/planner.h"

#include "common/error.h"
#include "engine/aggregate/partitions.h"
#include "engine/job/reduce.h"

namespace logmill {
namespace {

using Split = std::vector<pb::Extent>;

[[noreturn]] void FailAsMalformed(Text what) {
  Fail(Failure::kBadInput, "the plan is malformed: {}", what);
}

// A split is one block, or about `split_size` bytes of local files.
std::vector<Split> CutIntoSplits(const pb::Scan& scan, uint64_t split_size) {
  if (split_size == 0) split_size = UINT64_MAX;
  std::vector<Split> splits(1);
  uint64_t room = split_size;
  const auto add = [&](const pb::Extent& extent, bool apart) {
    if (apart && !splits.back().empty()) {
      splits.emplace_back();
      room = split_size;
    }
    splits.back().push_back(extent);
  };

  for (pb::Extent extent : scan.extents()) {
    if (!extent.local().has_length()) {
      add(extent, !splits.back().empty() &&
                      splits.back().back().chunks().block() != extent.chunks().block());
      continue;
    }
    for (uint64_t left = extent.local().length(); left > 0;) {
      pb::Extent::Local& range = *extent.mutable_local();
      range.set_length(std::min(left, room == 0 ? split_size : room));
      add(extent, room == 0);
      room -= range.length();
      left -= range.length();
      range.set_offset(range.offset() + range.length());
    }
  }
  return splits;
}

class Planner {
 public:
  Planner(const pb::Plan& plan, size_t workers) : plan_(plan) {
    out_.reducers = std::clamp<size_t>(workers, 1, kPartitions);
  }

  void AddScan(const pb::Scan& scan, const BlockHomes& homes_of) {
    PlannedStage stage{pb::Task::MAP,
                       {scan.jobs().begin(), scan.jobs().end()},
                       CutIntoSplits(scan, plan_.split_size()),
                       std::nullopt};
    StageSpec spec{{}, {}, false, true};
    for (const Split& split : stage.splits) {
      const bool stored = !split.empty() && split[0].has_chunks();
      spec.homes.push_back(stored ? homes_of(split[0].chunks()) : std::vector<std::string>());
    }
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

  [[nodiscard]] std::vector<std::vector<std::string>> Anywhere() const {
    return std::vector<std::vector<std::string>>(out_.reducers);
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

StagePlan PlanStages(const pb::Plan& plan, size_t workers, const BlockHomes& homes_of) {
  if (plan.jobs().empty()) FailAsMalformed("it has no jobs");
  Planner planner(plan, workers);
  for (const pb::Scan& scan : plan.scans()) planner.AddScan(scan, homes_of);
  for (int job = 0; job < plan.jobs_size(); ++job) planner.AddJob(job);
  return std::move(planner).Finish();
}

}  // namespace logmill
