#include "worker/block_store.h"

#include <absl/cleanup/cleanup.h>
#include <spdlog/spdlog.h>

#include <cerrno>
#include <set>

#include "common/duration.h"
#include "common/fault_point.h"
#include "common/ids.h"
#include "common/memory.h"
#include "common/text.h"

namespace logmill {

namespace fs = std::filesystem;

constexpr int64_t kCorruptKept = int64_t{30} * 86'400;  // Seconds.

pb::BlockId BlockIdOf(const std::string& upload, uint32_t block) {
  pb::BlockId id;
  id.set_upload(upload);
  id.set_block(block);
  return id;
}

BlockStore::BlockStore(Options options, Listener on_lost)
    : options_(std::move(options)), on_lost_(std::move(on_lost)) {
  Scan(false);
  for (const auto& [key, entry] : blocks_) inherited_uploads_.insert(key.first);
  Scan(true);
}

Path BlockStore::PathOf(const pb::BlockId& block, bool sealed) const {
  return options_.data_dir / (sealed ? "blocks" : "uploads") / CheckedId(block.upload()) /
         std::to_string(block.block());
}

void BlockStore::Scan(bool sealed) {
  const Path folder = options_.data_dir / (sealed ? "blocks" : "uploads");
  MakeFolders(folder);
  std::error_code ignored;
  for (const fs::directory_entry& upload : fs::directory_iterator(folder)) {
    for (const fs::directory_entry& file : fs::directory_iterator(upload, ignored)) {
      const std::string name = file.path().filename();
      const bool long_corrupt = name.ends_with(".corrupt") &&
                                UnixSeconds() - File::Open(file).Stat().st_ctime > kCorruptKept;
      if (Draft::IsName(name) || long_corrupt) fs::remove(file, ignored);
      const std::optional<uint32_t> block = ParseNumber<uint32_t>(name);
      if (block) Record(BlockIdOf(upload.path().filename(), *block), file.file_size(), sealed);
    }
    fs::remove(upload, ignored);  // If it is empty.
  }
}

const BlockStore::Entry& BlockStore::Record(const pb::BlockId& block, uint64_t size, bool sealed) {
  const auto [place, is_new] = blocks_.try_emplace({block.upload(), block.block()});
  Entry& entry = place->second;
  // A repair can bring a sealed copy of a block that this worker had not got round to sealing.
  if (!is_new && entry.sealed != sealed) {
    dropped_.insert(PathOf(block, /*sealed=*/false));
    deletions_changed_.notify_all();
  }
  bytes_ += size - entry.size;
  entry = {size, sealed || entry.sealed};
  return entry;
}

void BlockStore::Write(const pb::BlockId& block, bool sealed,
                       const std::function<void(const AddChunk&)>& fill) {
  if (!options_.takes_blocks) Fail(Failure::kSystem, "it runs with --no-store");
  const Path path = PathOf(block, sealed);
  std::unique_lock lock(mutex_);  // Or the folder might be deleted before the file is in it.
  // An earlier file of this block may be due for deletion, and must not take the new one along.
  deletions_changed_.wait(lock, [&] { return being_deleted_ != path; });
  if (std::error_code ignored; dropped_.erase(path) > 0) fs::remove(path, ignored);
  if (!sealed && dropped_uploads_.Has(block.upload()))
    Fail(Failure::kSystem, "the upload was given up");
  MakeFolders(path.parent_path());
  const absl::Cleanup remove_empty_folder = [&] {
    if (!lock) lock.lock();
    std::error_code not_empty;
    fs::remove(path.parent_path(), not_empty);
  };
  ChunkFileWriter file(path);
  lock.unlock();
  fill([&](Text chunk, uint64_t checksum) {
    if (Checksum(chunk) != checksum) Fail(Failure::kSystem, "a block arrived damaged");
    if (!DiskHasRoom(options_.data_dir, chunk.size(), options_.disk_reserve))
      Fail(Failure::kSystem, "its disk is too full");
    file.Add(chunk, checksum);
  });
  file.Finish(/*durable=*/sealed);
  if (sealed) {
    File::Open(options_.data_dir / "blocks").Sync();
    FaultPoint("worker-copied-block");
  }

  lock.lock();
  dropped_.erase(path);
  const Entry& entry = Record(block, fs::file_size(path), sealed);
  std::error_code ignored;
  fs::remove(path.native() + ".corrupt", ignored);
  if (entry.sealed || !dropped_uploads_.Has(block.upload())) return;
  Erase(blocks_.find({block.upload(), block.block()}));
  Fail(Failure::kSystem, "the upload was given up");
}

void BlockStore::Seal(const pb::BlockId& block) {
  const Path sealed = PathOf(block, true);
  // It was not synced when it was written, so a power cut since then may have damaged it.
  if (ByteBuffer buffer; inherited_uploads_.contains(block.upload()))
    Read(block, 0, 0, buffer, [] {});
  {
    const std::lock_guard lock(mutex_);
    const auto entry = blocks_.find({block.upload(), block.block()});
    if (entry == blocks_.end()) Fail(Failure::kSystem, "a block of the upload is gone");
    MakeFolders(sealed.parent_path());
    if (!entry->second.sealed) fs::rename(PathOf(block, false), sealed);
    entry->second.sealed = true;
    std::error_code not_empty;
    fs::remove(PathOf(block, false).parent_path(), not_empty);
  }
  FaultPoint("worker-moved-block");
  for (const Path& path : {sealed, sealed.parent_path(), options_.data_dir / "blocks"})
    File::Open(path).Sync();
}

std::shared_ptr<const ChunkFile> BlockStore::Open(const pb::BlockId& block) {
  const std::lock_guard lock(mutex_);
  const auto entry = blocks_.find({block.upload(), block.block()});
  if (entry == blocks_.end()) return nullptr;
  std::shared_ptr<const ChunkFile> file = entry->second.open.lock();
  if (!file)
    entry->second.open = file = std::make_shared<ChunkFile>(PathOf(block, entry->second.sealed));
  return file;
}

std::shared_ptr<const void> BlockStore::KeepOpen(const pb::BlockId& block) {
  try {
    return Open(block);
  } catch (const Error&) {
    return nullptr;  // The first read will deal with it.
  }
}

void BlockStore::Read(const pb::BlockId& block, size_t first, size_t count, ByteBuffer& buffer,
                      const std::function<void()>& visit) {
  const auto guarded = [&](auto read) {
    try {
      errno = 0;
      read();
    } catch (const Error& error) {
      if (errno == EMFILE || errno == ENFILE || errno == ENOMEM) throw;  // Not the block's fault.
      const bool corrupt = errno == 0;
      spdlog::warn("{}", error.what());
      SetAside(block, corrupt);
      Fail(Failure::kSystem, "its copy is {}", corrupt ? "corrupt" : "unreadable");
    }
  };
  std::shared_ptr<const ChunkFile> file;
  guarded([&] { file = Open(block); });
  if (!file) Fail(Failure::kSystem, "it has no copy");
  if (first + count > file->chunks()) Fail(Failure::kSystem, "the block has no such chunk");
  for (size_t chunk = first; chunk < (count == 0 ? file->chunks() : first + count); ++chunk) {
    guarded([&] { file->Read(chunk, buffer); });
    visit();
  }
}

// The file stays, since it may be the last copy. One that was merely unreadable is tried again at
// the next start.
void BlockStore::SetAside(const pb::BlockId& block, bool corrupt) {
  {
    const std::lock_guard lock(mutex_);
    const auto entry = blocks_.extract({block.upload(), block.block()});
    if (!entry) return;
    bytes_ -= entry.mapped().size;
    const Path path = PathOf(block, entry.mapped().sealed);
    std::error_code ignored;
    if (corrupt) fs::rename(path, path.native() + ".corrupt", ignored);
  }
  on_lost_(block);
}

void BlockStore::Erase(std::map<Key, Entry>::iterator entry) {
  dropped_.insert(PathOf(BlockIdOf(entry->first.first, entry->first.second), entry->second.sealed));
  bytes_ -= entry->second.size;
  blocks_.erase(entry);
  deletions_changed_.notify_all();
}

void BlockStore::DeleteDropped(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (deletions_changed_.wait(lock, stop, [this] { return !dropped_.empty(); }) &&
         !stop.stop_requested()) {
    const Path path = being_deleted_.emplace(dropped_.extract(dropped_.begin()).value());
    lock.unlock();
    std::error_code ignored;
    fs::remove(path, ignored);
    FaultPoint("worker-deleted-block");
    lock.lock();
    fs::remove(path.parent_path(), ignored);  // If it is empty.
    being_deleted_.reset();
    deletions_changed_.notify_all();
  }
}

std::vector<pb::BlockId> BlockStore::ForgetMissing() {
  MakeFolders(options_.data_dir / "blocks");
  std::vector<pb::BlockId> missing = Sealed();
  std::erase_if(missing, [&](const pb::BlockId& block) {
    const std::lock_guard lock(mutex_);
    const auto entry = blocks_.find({block.upload(), block.block()});
    std::error_code unknown;
    if (entry == blocks_.end() || fs::exists(PathOf(block, true), unknown) || unknown) return true;
    Erase(entry);
    return false;
  });
  return missing;
}

bool BlockStore::HasFolder() const {
  std::error_code unknown;
  return fs::exists(options_.data_dir / "blocks", unknown) || unknown;
}

void BlockStore::Drop(const pb::BlockId& block) {
  const std::lock_guard lock(mutex_);
  if (const auto entry = blocks_.find({block.upload(), block.block()}); entry != blocks_.end())
    Erase(entry);
}

void BlockStore::DropUpload(const std::string& upload, bool sealed_too) {
  const std::lock_guard lock(mutex_);
  dropped_uploads_.Add(upload);
  for (auto next = blocks_.lower_bound({upload, 0});
       next != blocks_.end() && next->first.first == upload;) {
    if (const auto entry = next++; sealed_too || !entry->second.sealed) Erase(entry);
  }
  std::error_code not_empty;
  fs::remove(PathOf(BlockIdOf(upload, 0), false).parent_path(), not_empty);
}

std::vector<pb::BlockId> BlockStore::Sealed() const {
  const std::lock_guard lock(mutex_);
  std::vector<pb::BlockId> sealed;
  for (const auto& [key, entry] : blocks_) {
    if (entry.sealed) sealed.push_back(BlockIdOf(key.first, key.second));
  }
  return sealed;
}

std::vector<std::string> BlockStore::Uploads() const {
  const std::lock_guard lock(mutex_);
  std::set<std::string> uploads;
  for (const auto& [key, entry] : blocks_) {
    if (!entry.sealed) uploads.insert(key.first);
  }
  return {uploads.begin(), uploads.end()};
}

bool BlockStore::HasRoom() const {
  constexpr uint64_t kOneBlock = 32 << 20;
  return options_.takes_blocks && DiskHasRoom(options_.data_dir, kOneBlock, options_.disk_reserve);
}

}  // namespace logmill
