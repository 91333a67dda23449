#pragma once

#include <functional>
#include <optional>

#include "engine/aggregate/partitions.h"

namespace logmill {

// One job's output of one task, kept for reducers to fetch. A worker may have thousands, so when
// memory is short even the list of its pages goes to disk. Any thread may read it.
class KeptOutput {
 public:
  explicit KeptOutput(Partitions groups);

  // Calls `visit(partition, page)` for the partitions from `first` up to `end`.
  void ForEachPage(uint32_t first, uint32_t end,
                   const std::function<void(uint32_t, Text)>& visit) const;

 private:
  struct Entry {
    uint16_t partition;
    uint16_t file;  // Index into `files_`.
    uint32_t size;
    uint64_t offset;
  };

  std::optional<Partitions> in_memory_;
  std::vector<std::shared_ptr<const File>> files_;
  std::optional<Page> entries_;
};

}  // namespace logmill
