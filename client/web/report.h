#pragma once

#include "client/outcome.h"
#include "common/thread_pool.h"

namespace logmill {

// Has the jobs of a report keep no more rows than its page can show.
void KeepOnlyRowsOfPage(pb::Plan& plan);

// The page for a submission of `logmill report`: under 2 MB, whatever the logs hold. Its commands
// end in `cluster_flags`, if they need a cluster.
std::string ReportPage(const Outcome& outcome, Text cluster_flags, ThreadPool& pool);

}  // namespace logmill
