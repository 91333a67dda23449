#pragma once

#include "client/output/result_writer.h"

namespace logmill {

// The `Chart` of pages/data.ts, or null if no chart would be true of the whole result.
std::string ChartJson(const Result& result);

}  // namespace logmill
