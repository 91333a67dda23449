#include "common/memory.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <mutex>

#include "common/cgroup.h"
#include "common/text.h"

namespace logmill {
namespace {

MemoryOptions memory_options;
std::atomic<uint64_t> bytes_in_pages = 0;

// Pages are appended to a file that has no name, so a crash leaves nothing behind. Its space is
// free again when its last page is gone, which is why there is a new one every so often.
class SpillSpace {
 public:
  std::pair<std::shared_ptr<const File>, uint64_t> Allot(size_t size) {
    constexpr uint64_t kFileSize = 256 << 20;
    const Path& folder = memory_options.spill_folder;
    if (!DiskHasRoom(folder, size, memory_options.disk_reserve)) {
      Fail(Failure::kSystem, "{}: the disk is too full for what does not fit in memory",
           Printable(folder.native()));
    }
    const std::lock_guard lock(mutex_);
    std::shared_ptr<const File> file = current_.lock();
    if (!file || end_ >= kFileSize) {
      current_ = file = std::make_shared<File>(File::Temporary(folder));
      end_ = 0;
    }
    return {file, std::exchange(end_, end_ + size)};
  }

 private:
  std::mutex mutex_;
  std::weak_ptr<const File> current_;
  uint64_t end_ = 0;
};

}  // namespace

uint64_t DefaultMemory() {
  const auto machine = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::max(std::min(machine, CgroupMemory()) / 2, kSmallestMemory);
}

void SetMemoryOptions(MemoryOptions options) { memory_options = std::move(options); }

uint64_t MemoryLimit() { return memory_options.limit; }
const Path& SpillFolder() { return memory_options.spill_folder; }
bool MemoryIsTight() { return bytes_in_pages > memory_options.limit / 2; }
bool MemoryIsAmple() { return bytes_in_pages < memory_options.limit / 4; }

// Indexing, encoding and sorting a portion take several times its own size.
size_t PortionLimit() {
  return std::max<size_t>(memory_options.limit / memory_options.threads / 24, 256 << 10);
}

bool DiskHasRoom(const Path& folder, uint64_t size, uint64_t reserve) {
  struct statvfs disk {};
  return statvfs(folder.c_str(), &disk) != 0 || disk.f_bavail * disk.f_frsize >= size + reserve;
}

Page::Page(ByteBuffer bytes) : bytes_(std::move(bytes)) { bytes_in_pages += Cost(); }

Page::Page(Page&& other) noexcept { *this = std::move(other); }

Page& Page::operator=(Page&& other) noexcept {
  std::swap(bytes_, other.bytes_);
  std::swap(file_, other.file_);
  std::swap(offset_, other.offset_);
  std::swap(spilled_size_, other.spilled_size_);
  return *this;
}

Page::~Page() {
  if (Cost() > 0) bytes_in_pages -= Cost();
}

Text Page::Read(ByteBuffer& scratch) const {
  if (!spilled()) return bytes_.text();
  scratch.Clear();
  scratch.Grow(file_->ReadAt(scratch.Reserve(spilled_size_), spilled_size_, offset_));
  if (scratch.size() != spilled_size_) FailOnCorruptData();
  return scratch.text();
}

void Page::Spill() {
  // Writes to one file take turns, so threads use different ones.
  static std::array<SpillSpace, 8> spaces;
  static std::atomic<size_t> threads_seen = 0;
  thread_local SpillSpace& space = spaces[threads_seen++ % spaces.size()];
  if (spilled()) return;
  const auto [file, offset] = space.Allot(bytes_.size());
  file->WriteAt(bytes_.text(), offset);
  file_ = file;
  offset_ = offset;
  spilled_size_ = bytes_.size();
  bytes_in_pages -= Cost();
  bytes_ = {};
}

void Page::Load() {
  ByteBuffer loaded;
  if (spilled() && Read(loaded).size() == spilled_size_) *this = Page(std::move(loaded));
}

}  // namespace logmill
