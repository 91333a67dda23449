#include "store/ballast.h"

#include <fcntl.h>

#include "common/memory.h"

namespace logmill {
namespace {

constexpr uint64_t kFullSize = 1 << 20;
constexpr uint64_t kSlice = 64 << 10;

uint64_t SizeOrZero(const Path& path) {
  std::error_code missing;
  const uint64_t size = std::filesystem::file_size(path, missing);
  return missing ? 0 : size;
}

}  // namespace

void Ballast::Refill() const {
  if (SizeOrZero(path_) < kFullSize && DiskHasRoom(path_.parent_path(), kFullSize, kFullSize))
    posix_fallocate(File::Create(path_, 0600).descriptor(), 0, kFullSize);
}

bool Ballast::ReleaseSlice() const {
  const uint64_t size = SizeOrZero(path_);
  if (size > 0) std::filesystem::resize_file(path_, size - std::min(size, kSlice));
  return size > 0;
}

}  // namespace logmill
