#include "master/resumption.h"

#include "common/error.h"
#include "engine/format/detect/detect.h"

namespace logmill {
namespace {

void UpgradeFormats(pb::Plan& plan) {
  for (pb::Scan& scan : *plan.mutable_scans()) {
    if (scan.jobs().empty() || std::cmp_greater_equal(scan.jobs(0), plan.jobs_size())) continue;
    const auto& sampled = plan.jobs(static_cast<int>(scan.jobs(0))).sampled_fields();
    const Names fields(sampled.begin(), sampled.end());
    for (pb::Extent& extent : *scan.mutable_extents()) {
      if (extent.has_format()) UpgradeFormat(fields, *extent.mutable_format());
    }
  }
}

// Another version may have laid the same plan out as other tasks.
void CheckPicks(const std::vector<pb::Pick>& picks, const StagePlan& stages) {
  for (const pb::Pick& pick : picks) {
    if (pick.stage() >= stages.specs.size() ||
        pick.task() >= stages.specs[pick.stage()].tasks.size())
      Fail(Failure::kBadInput, "its finished tasks are not those of its plan");
  }
}

}  // namespace

StagePlan StagesToResume(pb::Plan& plan, const std::vector<pb::Pick>& picks) {
  UpgradeFormats(plan);
  StagePlan stages = PlanStages(plan);
  CheckPicks(picks, stages);
  return stages;
}

void MarkFailed(const std::string& cause, pb::Submission& submission) {
  pb::Status& status = *submission.mutable_status();
  status.set_state(pb::FAILED);
  status.clear_jobs();
  submission.clear_results();
  for (const pb::Job& job : submission.plan().jobs()) {
    pb::JobStatus& failed = *status.add_jobs();
    failed.set_name(job.name());
    failed.set_state(pb::FAILED);
    failed.set_error(cause);
    submission.add_results();
  }
  submission.mutable_plan()->clear_scans();
}

}  // namespace logmill
