#pragma once

#include "client/cluster.h"
#include "client/local_plan.h"

namespace logmill {

// Sends the plan's files to the workers as blocks, and submits it under a new `id`.
// If it fails or is interrupted, the blocks are removed again.
void UploadAndSubmit(LocalPlan local, const std::string& command, const std::string& id,
                     Cluster& cluster);

}  // namespace logmill
