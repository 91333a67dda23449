#include "common/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace logmill {

uint64_t ChecksumWithAvx2(const char* bytes, size_t size);

uint64_t Checksum(Text bytes) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return ChecksumWithAvx2(bytes.data(), bytes.size());
#endif
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace logmill
