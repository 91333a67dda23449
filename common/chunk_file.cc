#include "common/chunk_file.h"

#include <zstd.h>

#include <array>

namespace logmill {
namespace {

constexpr Text kMagic = "logmill\x01";  // The last byte is the version.
constexpr size_t kFooterSize = 8 + kMagic.size();
constexpr size_t kEntrySize = 16;

}  // namespace

ByteBuffer Pack(Text chunk) {
  ByteBuffer packed;
  const size_t limit = ZSTD_compressBound(chunk.size());
  const size_t size = ZSTD_compress(packed.Reserve(limit), limit, chunk.data(), chunk.size(),
                                    /*compressionLevel=*/1);
  if (ZSTD_isError(size) != 0) Fail(Failure::kSystem, "zstd: {}", ZSTD_getErrorName(size));
  return ByteBuffer(Text(packed.data(), size));
}

void Unpack(Text packed, ByteBuffer& into) {
  constexpr size_t kLargestChunk = 16 << 20;
  const size_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  into.Clear();
  if (size > kLargestChunk ||
      ZSTD_decompress(into.Reserve(size), size, packed.data(), packed.size()) != size)
    FailOnCorruptData();
  into.Grow(size);
}

ChunkFileWriter::ChunkFileWriter(const Path& path)
    : draft_(path), file_(File::Create(draft_.path(), 0600)) {}

void ChunkFileWriter::Add(Text chunk, uint64_t checksum) {
  file_.Write(chunk);
  size_ += chunk.size();
  index_.insert(index_.end(), {size_, checksum});
}

void ChunkFileWriter::Finish(bool durable) {
  index_.insert(index_.end(), {index_.size() / 2, Load<uint64_t>(kMagic.data())});
  file_.Write({reinterpret_cast<const char*>(index_.data()), 8 * index_.size()});
  if (durable) file_.Sync();
  file_.Close();
  draft_.Publish();
  if (durable) File::Open(draft_.path().parent_path()).Sync();
}

ChunkFile::ChunkFile(const Path& path)
    : file_(File::Open(path)), size_(static_cast<uint64_t>(file_.Stat().st_size)) {
  std::array<char, kFooterSize> footer{};
  if (size_ >= kFooterSize) file_.ReadAt(footer.data(), kFooterSize, size_ - kFooterSize);
  const auto count = Load<uint64_t>(footer.data());
  if (Text(footer.data() + 8, kMagic.size()) != kMagic ||
      count > (size_ - kFooterSize) / kEntrySize) {
    FailAsCorrupt();
  }
  index_.resize(2 * count);
  size_ -= kFooterSize + kEntrySize * count;
  file_.ReadAt(reinterpret_cast<char*>(index_.data()), kEntrySize * count, size_);
  if (size_ != (count == 0 ? 0 : index_[2 * count - 2])) FailAsCorrupt();
}

void ChunkFile::Read(size_t chunk, ByteBuffer& into) const {
  if (chunk >= chunks()) FailAsCorrupt();
  const uint64_t begin = chunk == 0 ? 0 : index_[2 * chunk - 2];
  const uint64_t end = index_[2 * chunk];
  if (begin > end || end > size_) FailAsCorrupt();
  into.Clear();
  into.Grow(file_.ReadAt(into.Reserve(end - begin), end - begin, begin));
  if (Checksum(into.text()) != index_[2 * chunk + 1]) FailAsCorrupt();
}

void ChunkFile::FailAsCorrupt() const {
  Fail(Failure::kSystem, "{}: the file is corrupt", file_.name());
}

}  // namespace logmill
