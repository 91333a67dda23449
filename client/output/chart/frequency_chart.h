#pragma once

#include "common/file.h"
#include "engine/rows/run.h"
#include "proto/plan.pb.h"

namespace logmill {

// Writes freqdist.gp, which holds its own data, into `folder`, and has gnuplot draw freqdist.png.
// The rows have the columns `hits` and `urls`. Returns why there is no picture, or nothing.
std::string DrawFrequencyChart(const pb::RowLayout& layout, const std::vector<Run>& runs,
                               const Path& folder);

// Throws a usage error unless the layout has those two columns.
std::pair<size_t, size_t> FrequencyColumns(const pb::RowLayout& layout);

}  // namespace logmill
