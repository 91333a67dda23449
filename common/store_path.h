// Inputs and outputs that are in a cluster, not on this machine.
#pragma once

#include <string>

#include "common/bytes.h"

namespace logmill {

inline constexpr Text kStorePrefix = "store:";
inline constexpr Text kWorkersPrefix = "workers:";

inline bool IsInStore(Text path) { return path.starts_with(kStorePrefix); }
inline bool IsOnWorkers(Text path) { return path.starts_with(kWorkersPrefix); }
inline bool IsRemote(Text path) { return IsInStore(path) || IsOnWorkers(path); }

// "/a/b" of "store:/a//b/". Throws a usage error for anything that does not start with "store:".
std::string StorePathOf(Text typed);

// The parts of a path between its slashes.
std::vector<std::string> PartsOf(Text path);

}  // namespace logmill
