// Sorted rows, as results are kept and sent.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/bytes.h"

namespace logmill {

// Encoded rows, each with its length before it.
class RowBlock {
 public:
  explicit RowBlock(ByteBuffer bytes);

  [[nodiscard]] Text bytes() const { return bytes_.text(); }
  [[nodiscard]] size_t size() const { return starts_.size(); }
  Text operator[](size_t index) const {
    Text rest = bytes().substr(starts_[index]);
    return TakeWithLength(rest);
  }

 private:
  ByteBuffer bytes_;
  std::vector<uint32_t> starts_;
};

using RowBlocks = std::vector<std::shared_ptr<const RowBlock>>;

// Gives the blocks of some sorted rows in order, and then null.
using Run = std::function<std::shared_ptr<const RowBlock>()>;

Run RunOf(RowBlocks blocks);
Run RunOf(std::function<std::optional<ByteBuffer>()> next_block);
std::vector<Run> RunsOf(std::vector<RowBlocks> runs);

// Takes rows off the front of `rows`, enough for one block, and returns its bytes.
ByteBuffer PackBlock(std::span<const Text>& rows);

}  // namespace logmill
