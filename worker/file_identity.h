#pragma once

#include "common/file.h"

namespace logmill {

// The same on two workers only if they see one file: on one running kernel, or on one network
// export. Paths, inodes and content will not do, because cloned machines share them.
std::string IdentityOf(const File& file);

// The same, from the kernel's boot id and its table of mounts.
std::string IdentityOf(const struct stat& file, Text boot_id, Text mountinfo);

}  // namespace logmill
