// A file of checksummed chunks: how workers keep blocks and the master keeps results.
// docs/storage.md has the layout.
#pragma once

#include <vector>

#include "common/checksum.h"
#include "common/file.h"

namespace logmill {

// Stored text that came compressed is kept compressed, but a chunk at a time.
ByteBuffer Pack(Text chunk);
void Unpack(Text packed, ByteBuffer& into);

// The file appears, whole, only at Finish.
class ChunkFileWriter {
 public:
  explicit ChunkFileWriter(const Path& path);

  void Add(Text chunk, uint64_t checksum);

  // If `durable`, the file outlasts a power cut from then on.
  void Finish(bool durable);

 private:
  Draft draft_;
  File file_;
  std::vector<uint64_t> index_;
  uint64_t size_ = 0;
};

// Any thread may read. A damaged file throws an error that names it.
class ChunkFile {
 public:
  explicit ChunkFile(const Path& path);

  [[nodiscard]] size_t chunks() const { return index_.size() / 2; }
  void Read(size_t chunk, ByteBuffer& into) const;

 private:
  [[noreturn]] void FailAsCorrupt() const;

  File file_;
  uint64_t size_;
  std::vector<uint64_t> index_;  // For each chunk, its end and its checksum.
};

}  // namespace logmill
