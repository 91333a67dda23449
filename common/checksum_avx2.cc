// Built for AVX2 where there is such a thing. It includes nothing whose code another file could
// share.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace logmill {

uint64_t ChecksumWithAvx2(const char* bytes, size_t size) { return XXH3_64bits(bytes, size); }

}  // namespace logmill
