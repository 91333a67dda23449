// Takes up a submission that an earlier master saved, perhaps one of another version.
#pragma once

#include "master/coordinator.h"

namespace logmill {

// Brings the plan up to this version. Throws if it is refused, or if the picks do not fit it.
StagePlan StagesToResume(pb::Plan& plan, const std::vector<pb::Pick>& picks);

// Ends a submission that the scheduler does not have, with the same cause for each job.
void MarkFailed(const std::string& cause, pb::Submission& submission);

}  // namespace logmill
