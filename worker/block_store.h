#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "common/chunk_file.h"
#include "common/recent_ids.h"
#include "proto/master.pb.h"

namespace logmill {

// The blocks on this worker's disk. One arrives as part of an upload, and is dropped with it unless
// it is sealed first. Any thread may call it.
class BlockStore {
 public:
  struct Options {
    Path data_dir;
    bool takes_blocks;
    uint64_t disk_reserve;
  };
  using Listener = std::function<void(const pb::BlockId&)>;

  // `on_lost` hears of each block that turns out to be corrupt or missing.
  BlockStore(Options options, Listener on_lost);

  // `fill` calls its argument with each chunk and its checksum. If it throws, nothing is kept.
  using AddChunk = std::function<void(Text, uint64_t)>;
  void Write(const pb::BlockId& block, bool sealed,
             const std::function<void(const AddChunk&)>& fill);
  void Seal(const pb::BlockId& block);

  // Calls `visit` with `count` chunks, or for 0 all, each checked and in `buffer`. Throws if the
  // block is not here or is corrupt.
  void Read(const pb::BlockId& block, size_t first, size_t count, ByteBuffer& buffer,
            const std::function<void()>& visit);

  // While the result lasts, reads of the block need not open it again.
  [[nodiscard]] std::shared_ptr<const void> KeepOpen(const pb::BlockId& block);

  // The blocks are gone at once, but deleting their files is left to DeleteDropped.
  void Drop(const pb::BlockId& block);
  void DropUpload(const std::string& upload, bool sealed_too);
  // Deletes the files of dropped blocks as they come, until `stop` is requested.
  void DeleteDropped(const std::stop_token& stop);

  // Forgets, and returns, the blocks whose files have vanished.
  std::vector<pb::BlockId> ForgetMissing();
  [[nodiscard]] bool HasFolder() const;

  [[nodiscard]] std::vector<pb::BlockId> Sealed() const;
  [[nodiscard]] std::vector<std::string> Uploads() const;
  [[nodiscard]] uint64_t bytes() const { return bytes_; }
  [[nodiscard]] bool HasRoom() const;

 private:
  struct Entry {
    uint64_t size;
    bool sealed;
    std::weak_ptr<const ChunkFile> open = {};
  };
  using Key = std::pair<std::string, uint32_t>;

  [[nodiscard]] Path PathOf(const pb::BlockId& block, bool sealed) const;
  void Scan(bool sealed);
  std::shared_ptr<const ChunkFile> Open(const pb::BlockId& block);
  void SetAside(const pb::BlockId& block, bool corrupt);
  const Entry& Record(const pb::BlockId& block, uint64_t size, bool sealed);
  void Erase(std::map<Key, Entry>::iterator entry);

  const Options options_;
  const Listener on_lost_;
  mutable std::mutex mutex_;
  std::map<Key, Entry> blocks_;
  std::atomic<uint64_t> bytes_ = 0;
  std::set<Path> dropped_;  // Files that have yet to be deleted.
  std::optional<Path> being_deleted_;
  std::condition_variable_any deletions_changed_;
  RecentIds dropped_uploads_;
  std::set<std::string> inherited_uploads_;  // Found at the start.
};

pb::BlockId BlockIdOf(const std::string& upload, uint32_t block);

}  // namespace logmill
