#pragma once

#include <atomic>
#include <optional>

#include "store/database.h"
#include "worker/master_link.h"

namespace logmill {

// This worker's copy of the store's catalog, from which a new master learns it. One thread uses it
// at a time, but any may ask for the promise.
class CatalogCopy {
 public:
  // A worker that takes no blocks keeps no copy, unless it has one from earlier.
  CatalogCopy(const Path& data_dir, bool takes_blocks);

  // Whether the file has vanished from under the worker. Reopen then begins a new, empty copy.
  [[nodiscard]] bool IsLost() const;
  void Reopen();

  void AddTo(pb::Registration& registration);

  // Stores the master's changes until `stop` is requested.
  void Follow(const MasterLink& master, pb::CatalogPosition position, const std::stop_token& stop);

  [[nodiscard]] uint64_t promise() const { return promise_; }

 private:
  void Store(const pb::CatalogChanges& changes);

  const Path path_;
  const bool is_kept_;
  std::optional<Database> database_;
  std::atomic<uint64_t> promise_ = 0;
};

}  // namespace logmill
