#pragma once

#include "client/output/chart/chart.h"

namespace logmill {

// A line for each of the largest keys beside the period; without those, a panel for each aggregate.
Chart MakeLineChart(const Result& result);

}  // namespace logmill
