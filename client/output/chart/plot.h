#pragma once

#include "client/outcome.h"
#include "common/thread_pool.h"

// --plot and --chart.
namespace logmill {

// Throw, before any work, for a wrong name or kind, a file that is not logmill's or a missing
// gnuplot; and for a result that cannot be drawn so.
void CheckPlotFile(const pb::JobOptions& options);
void CheckPlotShape(const pb::Job& job);

void DrawPlot(const Outcome& outcome, int job, ThreadPool& pool);

}  // namespace logmill
