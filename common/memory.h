// The process's budget for partial results and rows, and the disk that takes what does not fit.
#pragma once

#include <memory>

#include "common/file.h"

namespace logmill {

inline constexpr uint64_t kSmallestMemory = 32 << 20;

// Half of what the machine, or its cgroup, has.
uint64_t DefaultMemory();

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

// Whether `size` more bytes in this folder would still leave `reserve` free.
bool DiskHasRoom(const Path& folder, uint64_t size, uint64_t reserve);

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

  void Spill();
  void Load();

 private:
  [[nodiscard]] size_t Cost() const { return bytes_.size() + bytes_.room(); }

  ByteBuffer bytes_;
  std::shared_ptr<const File> file_;
  uint64_t offset_ = 0;
  size_t spilled_size_ = 0;
};

}  // namespace logmill
