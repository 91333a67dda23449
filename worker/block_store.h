#pragma once

#include <map>
#include <mutex>

#include "common/chunk_file.h"
#include "engine/input/source.h"
#include "proto/plan.pb.h"

namespace logmill {

// The blocks on this worker's disk: a folder for each upload, with a chunk file for each block.
// Any thread may call it.
class BlockStore {
 public:
  explicit BlockStore(Path folder);

  // Where to write a block. Call Recount afterwards.
  [[nodiscard]] Path Prepare(const std::string& upload, uint32_t block) const;
  void Recount(const std::string& upload);
  void Drop(const std::string& upload);

  // Each chunk is a piece, checked against its checksum as it is read.
  [[nodiscard]] std::unique_ptr<Source> Open(const pb::Extent& extent) const;

  [[nodiscard]] std::vector<std::string> Uploads() const;
  [[nodiscard]] uint64_t bytes() const;

 private:
  Path folder_;
  mutable std::mutex mutex_;
  std::map<std::string, uint64_t> sizes_;
};

}  // namespace logmill
