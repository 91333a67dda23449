// The process's budget for partial results and rows, and the disk that takes what does not fit.
#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "common/file.h"

namespace logmill {

inline constexpr uint64_t kSmallestMemory = 32 << 20;

// Half of what the machine, or its cgroup, has.
uint64_t DefaultMemory();

// Each thread needs memory of its own, so a small limit allows fewer than are `wanted`.
size_t ThreadsWithin(uint64_t limit, size_t wanted);

struct MemoryOptions {
  uint64_t limit = UINT64_MAX;
  size_t threads = 1;
  Path spill_folder;
  uint64_t disk_reserve = 0;  // A spill fails before it leaves less than this free.
};

// Call it once, before any work.
void SetMemoryOptions(MemoryOptions options);

uint64_t MemoryLimit();
const Path& SpillFolder();

// Whether the pages in memory have used up their half of the limit. Whoever adds pages checks
// this, and spills its own. The other half is for the threads to work in.
bool MemoryIsTight();

// Whether there is room for pages that will sit there, where no other thread can spill them.
bool MemoryIsAmple();

// How many bytes of records one thread may merge at once.
size_t PortionLimit();

// What one thread may spend on indexes and caches, for all of its jobs together.
size_t WorkspaceLimit();

// Whether `size` more bytes in this folder would still leave `reserve` free.
bool DiskHasRoom(const Path& folder, uint64_t size, uint64_t reserve);

// Memory that counts against the budget but cannot be spilled, such as a decompressor's window.
// Together, the large ones stay within half of the limit.
class Reservation {
 public:
  Reservation() = default;
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

  static uint64_t Largest() { return MemoryLimit() / 2; }

  // Its owner now uses `size` bytes, and will use at most `most`. Once `size` is large, this waits
  // until other threads leave room for `most`, so the owner must then keep going until it is done.
  void Grow(uint64_t size, uint64_t most);

 private:
  uint64_t size_ = 0;
  uint64_t promised_ = 0;
  std::thread::id owner_;
};

// Bytes that count against the budget, until they are spilled to disk.
class Page {
 public:
  explicit Page(ByteBuffer bytes);
  Page(Page&& other) noexcept;
  Page& operator=(Page&& other) noexcept;
  ~Page();

  [[nodiscard]] size_t size() const { return file_ ? spilled_size_ : bytes_.size(); }
  [[nodiscard]] bool spilled() const { return file_ != nullptr; }

  // Empty and without room once it is spilled. It may be filled, but not made larger.
  [[nodiscard]] ByteBuffer& resident() { return bytes_; }

  // Reads a spilled page into `scratch`. Any thread may call it.
  [[nodiscard]] Text Read(ByteBuffer& scratch) const;

  // Of a spilled page: appends up to `size` of its bytes, from `offset` on.
  void ReadPart(size_t offset, size_t size, ByteBuffer& into) const;

  // Leaves `room` bytes after it on the disk, for AppendSpilled. They take no space until then.
  void Spill(size_t room = 0);
  // Returns false unless the page is spilled, and has room.
  bool AppendSpilled(Text bytes);
  void Load();

  // Where a spilled page lies.
  [[nodiscard]] const std::shared_ptr<const File>& file() const { return file_; }
  [[nodiscard]] uint64_t offset() const { return offset_; }

 private:
  [[nodiscard]] size_t Cost() const { return bytes_.size() + bytes_.room(); }

  ByteBuffer bytes_;
  std::shared_ptr<const File> file_;
  uint64_t offset_ = 0;
  uint32_t spilled_size_ = 0;
  uint32_t spilled_room_ = 0;
};

// Puts `bytes` on the disk, at the end of the last of `pages` if possible. So the list stays short,
// however small the pieces are.
void SpillInto(std::vector<Page>& pages, ByteBuffer bytes);

}  // namespace logmill
