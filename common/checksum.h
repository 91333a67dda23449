#pragma once

#include "common/bytes.h"

namespace logmill {

// XXH3 without a seed. Stored files hold these.
uint64_t Checksum(Text bytes);

}  // namespace logmill
