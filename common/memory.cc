#include "common/memory.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>

#include "common/cgroup.h"
#include "common/text.h"

namespace logmill {
namespace {

MemoryOptions memory_options;
std::atomic<uint64_t> bytes_in_pages = 0;  // And in reservations.

// What the large reservations may grow to, by the thread that made them.
struct Promises {
  std::mutex mutex;
  std::condition_variable ended;
  std::map<std::thread::id, uint64_t> by_thread;
  uint64_t total = 0;
} promises;

void CheckRoomToSpill(size_t size) {
  if (DiskHasRoom(memory_options.spill_folder, size, memory_options.disk_reserve)) return;
  Fail(Failure::kSystem, "{}: the disk is too full for what does not fit in memory",
       Printable(memory_options.spill_folder.native()));
}

// Pages are appended to a file that has no name, so a crash leaves nothing behind. Its space is
// free again when its last page is gone, which is why there is a new one every so often.
class SpillSpace {
 public:
  std::pair<std::shared_ptr<const File>, uint64_t> Allot(size_t size) {
    constexpr uint64_t kFileSize = 256 << 20;
    const std::lock_guard lock(mutex_);
    std::shared_ptr<const File> file = current_.lock();
    if (!file || end_ >= kFileSize) {
      current_ = file = std::make_shared<File>(File::Temporary(memory_options.spill_folder));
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

size_t ThreadsWithin(uint64_t limit, size_t wanted) {
  constexpr uint64_t kPerThread = 16 << 20;
  return std::clamp<uint64_t>(limit / kPerThread, 1, wanted);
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

size_t WorkspaceLimit() { return memory_options.limit / memory_options.threads / 4; }

bool DiskHasRoom(const Path& folder, uint64_t size, uint64_t reserve) {
  struct statvfs disk {};
  return statvfs(folder.c_str(), &disk) != 0 || disk.f_bavail * disk.f_frsize >= size + reserve;
}

void Reservation::Grow(uint64_t size, uint64_t most) {
  // More than a probe of a file reads, since a probed pipe then lies idle for a while.
  constexpr uint64_t kLarge = 12 << 20;
  bytes_in_pages += size - std::exchange(size_, size);
  if (size < kLarge || promised_ > 0) return;
  const uint64_t wanted = std::min(most, Largest());
  const std::thread::id self = std::this_thread::get_id();
  std::unique_lock lock(promises.mutex);
  // A thread that has a reservation already might wait for itself.
  promises.ended.wait(lock, [&] {
    return promises.total + wanted <= Largest() || promises.by_thread.contains(self);
  });
  promises.by_thread[owner_ = self] += promised_ = wanted;
  promises.total += wanted;
}

Reservation::~Reservation() {
  bytes_in_pages -= size_;
  if (promised_ == 0) return;
  const std::lock_guard lock(promises.mutex);
  if ((promises.by_thread[owner_] -= promised_) == 0) promises.by_thread.erase(owner_);
  promises.total -= promised_;
  promises.ended.notify_all();
}

Page::Page(ByteBuffer bytes) : bytes_(std::move(bytes)) { bytes_in_pages += Cost(); }

Page::Page(Page&& other) noexcept { *this = std::move(other); }

Page& Page::operator=(Page&& other) noexcept {
  std::swap(bytes_, other.bytes_);
  std::swap(file_, other.file_);
  std::swap(offset_, other.offset_);
  std::swap(spilled_size_, other.spilled_size_);
  std::swap(spilled_room_, other.spilled_room_);
  return *this;
}

Page::~Page() {
  if (Cost() > 0) bytes_in_pages -= Cost();
}

Text Page::Read(ByteBuffer& scratch) const {
  if (!spilled()) return bytes_.text();
  scratch.Clear();
  ReadPart(0, spilled_size_, scratch);
  return scratch.text();
}

void Page::ReadPart(size_t offset, size_t size, ByteBuffer& into) const {
  size = std::min(size, spilled_size_ - offset);
  if (file_->ReadAt(into.Reserve(size), size, offset_ + offset) != size) FailOnCorruptData();
  into.Grow(size);
}

void Page::Spill(size_t room) {
  // Writes to one file take turns, so threads use different ones.
  static std::array<SpillSpace, 8> spaces;
  static std::atomic<size_t> threads_seen = 0;
  thread_local SpillSpace& space = spaces[threads_seen++ % spaces.size()];
  if (spilled()) return;
  CheckRoomToSpill(bytes_.size());
  const auto [file, offset] = space.Allot(bytes_.size() + room);
  file->WriteAt(bytes_.text(), offset);
  file_ = file;
  offset_ = offset;
  spilled_size_ = static_cast<uint32_t>(bytes_.size());
  spilled_room_ = static_cast<uint32_t>(room);
  bytes_in_pages -= Cost();
  bytes_ = {};
}

bool Page::AppendSpilled(Text bytes) {
  if (!spilled() || bytes.size() > spilled_room_) return false;
  CheckRoomToSpill(bytes.size());
  file_->WriteAt(bytes, offset_ + spilled_size_);
  spilled_size_ += static_cast<uint32_t>(bytes.size());
  spilled_room_ -= static_cast<uint32_t>(bytes.size());
  return true;
}

void SpillInto(std::vector<Page>& pages, ByteBuffer bytes) {
  constexpr size_t kLargestPage = 512 << 10;
  if (!pages.empty() && pages.back().AppendSpilled(bytes.text())) return;
  const size_t size = bytes.size();
  const size_t wanted = 4 * std::max(size, pages.empty() ? 0 : pages.back().size());
  pages.emplace_back(std::move(bytes)).Spill(std::max(std::min(wanted, kLargestPage), size) - size);
}

void Page::Load() {
  ByteBuffer loaded;
  if (spilled() && Read(loaded).size() == spilled_size_) *this = Page(std::move(loaded));
}

}  // namespace logmill
