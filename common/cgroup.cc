#include "common/cgroup.h"

#include <fstream>

#include "common/file.h"
#include "common/text.h"

namespace logmill {
namespace {

// The least limit in this process's group and those above it. Version 2 has one tree for all
// controllers; version 1, as on CentOS 7, has one for each.
template <typename Read>
uint64_t Least(Text controller, Read read) {
  uint64_t least = UINT64_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    Text group = line;
    TakeUntil(group, ':');
    const Text controllers = TakeUntil(group, ':');
    if (!controllers.empty() && std::ranges::count(Split(controllers, ","), controller) == 0)
      continue;
    for (Path level = group;; level = level.parent_path()) {
      least = std::min(least, read(Path("/sys/fs/cgroup") / controllers / level.relative_path()));
      if (!level.has_relative_path()) break;
    }
  }
  return least;
}

}  // namespace

uint64_t CgroupCores() {
  return Least("cpu", [](const Path& folder) {
    int64_t quota = 0;
    int64_t period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
    }
    return quota > 0 && period > 0 ? static_cast<uint64_t>((quota + period - 1) / period)
                                   : UINT64_MAX;
  });
}

uint64_t CgroupMemory() {
  return Least("memory", [](const Path& folder) {
    uint64_t limit = 0;
    if (!(std::ifstream(folder / "memory.max") >> limit))
      std::ifstream(folder / "memory.limit_in_bytes") >> limit;
    return limit > 0 ? limit : UINT64_MAX;
  });
}

}  // namespace logmill
