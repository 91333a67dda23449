#pragma once

#include "client/local_plan.h"

namespace logmill {

// Sends the plan's local files to the workers as blocks, and submits it. Calls `submitting` with
// its id just before.
void UploadAndSubmit(LocalPlan local, const std::string& command, Cluster& cluster,
                     const std::function<void(const std::string&)>& submitting);

}  // namespace logmill
