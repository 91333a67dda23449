#pragma once

#include <string_view>

namespace logmill {

// A named place between two durable steps. With LOGMILL_FAULT=NAME in its environment, the process
// kills itself here; with NAME:N, at its Nth visit. tests/cluster/test_fault_points.py tries all.
void FaultPoint(std::string_view name);

}  // namespace logmill
