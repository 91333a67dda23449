#include "worker/block_store.h"

#include "common/ids.h"

namespace logmill {
namespace {

namespace fs = std::filesystem;

class BlockSource final : public Source {
 public:
  BlockSource(const Path& path, const pb::Extent& extent)
      : file_(path),
        chunks_(extent.chunks()),
        format_(std::make_shared<pb::Format>(extent.format())) {}

  [[nodiscard]] std::optional<size_t> PieceCount() const override { return chunks_.count(); }

  bool Read(size_t index, Piece& piece) override {
    file_.Read(chunks_.first() + index, piece.storage);
    piece.text = piece.storage.text();
    piece.format = format_;
    return true;
  }

 private:
  ChunkFile file_;
  pb::Extent::Chunks chunks_;
  std::shared_ptr<const pb::Format> format_;
};

}  // namespace

BlockStore::BlockStore(Path folder) : folder_(std::move(folder)) {
  MakeFolders(folder_);
  for (const fs::directory_entry& upload : fs::directory_iterator(folder_))
    Recount(upload.path().filename());
}

Path BlockStore::Prepare(const std::string& upload, uint32_t block) const {
  MakeFolders(folder_ / CheckedId(upload));
  return folder_ / upload / std::to_string(block);
}

void BlockStore::Recount(const std::string& upload) {
  const std::lock_guard lock(mutex_);
  uint64_t& size = sizes_[CheckedId(upload)] = 0;
  std::error_code gone;
  for (const fs::directory_entry& block : fs::directory_iterator(folder_ / upload, gone)) {
    const uint64_t block_size = block.file_size(gone);
    if (!gone) size += block_size;
  }
}

void BlockStore::Drop(const std::string& upload) {
  std::error_code ignored;
  fs::remove_all(folder_ / CheckedId(upload), ignored);
  const std::lock_guard lock(mutex_);
  sizes_.erase(upload);
}

std::unique_ptr<Source> BlockStore::Open(const pb::Extent& extent) const {
  const pb::Extent::Chunks& chunks = extent.chunks();
  return std::make_unique<BlockSource>(
      folder_ / CheckedId(chunks.upload()) / std::to_string(chunks.block()), extent);
}

std::vector<std::string> BlockStore::Uploads() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> uploads;
  for (const auto& [upload, size] : sizes_) uploads.push_back(upload);
  return uploads;
}

uint64_t BlockStore::bytes() const {
  const std::lock_guard lock(mutex_);
  uint64_t total = 0;
  for (const auto& [upload, size] : sizes_) total += size;
  return total;
}

}  // namespace logmill
