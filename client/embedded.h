#pragma once

#include "client/local_plan.h"
#include "client/outcome.h"

namespace logmill {

// Runs a plan in this process: the master's scheduler and a worker's task runner, joined by direct
// calls.
Outcome RunEmbedded(LocalPlan local, ThreadPool& pool);

}  // namespace logmill
