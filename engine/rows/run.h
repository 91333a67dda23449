// Sorted rows, as results are kept and sent.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/memory.h"

namespace logmill {

// Gives some sorted rows in order, a block at a time, and then nothing. In a block, each encoded
// row has its length before it.
using Run = std::function<std::optional<ByteBuffer>()>;

// Takes rows off the front of `rows`, about `size` bytes of them, and returns their block.
ByteBuffer PackBlock(std::span<const Text>& rows, size_t size);

// Rows in memory or, when that is tight, on disk.
class StoredRun {
 public:
  void Append(std::span<const Text> rows);

  // About the most that a reader holds at once.
  [[nodiscard]] size_t largest_block() const { return largest_block_; }

  // From the start. Any thread may read, and the run lasts as long as its readers do.
  [[nodiscard]] Run Read() const;

 private:
  std::shared_ptr<std::vector<Page>> blocks_ = std::make_shared<std::vector<Page>>();
  size_t largest_block_ = 0;
};

std::vector<Run> ReadAll(std::span<const StoredRun> runs);

// One run after another, for a reader that needs no order.
Run Concatenate(std::vector<Run> runs);

}  // namespace logmill
