#pragma once

#include "client/output/chart/chart.h"

namespace logmill {

// A numeric key, weighed by its count or sum; otherwise how many rows have each value of the
// aggregate.
Chart MakeHistogram(const Result& result);

}  // namespace logmill
