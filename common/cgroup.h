// The limits that a container or a systemd unit sets. Each is UINT64_MAX where there is none.
#pragma once

#include <cstdint>

namespace logmill {

uint64_t CgroupCores();
uint64_t CgroupMemory();

}  // namespace logmill
