#include "engine/rows/run.h"

namespace logmill {

RowBlock::RowBlock(ByteBuffer bytes) : bytes_(std::move(bytes)) {
  for (Text rest = bytes_.text(); !rest.empty(); TakeWithLength(rest)) {
    starts_.push_back(static_cast<uint32_t>(bytes_.size() - rest.size()));
  }
}

Run RunOf(RowBlocks blocks) {
  return [blocks = std::move(blocks), next = size_t{0}]() mutable {
    return next < blocks.size() ? std::move(blocks[next++]) : nullptr;
  };
}

Run RunOf(std::function<std::optional<ByteBuffer>()> next_block) {
  return [next_block = std::move(next_block)] {
    std::optional<ByteBuffer> bytes = next_block();
    return bytes ? std::make_shared<const RowBlock>(std::move(*bytes)) : nullptr;
  };
}

std::vector<Run> RunsOf(std::vector<RowBlocks> runs) {
  std::vector<Run> readers;
  readers.reserve(runs.size());
  for (RowBlocks& blocks : runs) readers.push_back(RunOf(std::move(blocks)));
  return readers;
}

ByteBuffer PackBlock(std::span<const Text>& rows) {
  constexpr size_t kBlockSize = 512 << 10;
  size_t count = 0;
  size_t limit = 0;
  for (; count < rows.size() && limit < kBlockSize; ++count) {
    limit += rows[count].size() + (rows[count].size() < 0xFF ? 1 : kMaxLengthPrefix);
  }
  ByteBuffer bytes;
  char* to = bytes.Reserve(limit);
  for (const Text row : rows.first(count)) to = CopyWithLength(row, to);
  bytes.EndAt(to);
  rows = rows.subspan(count);
  return bytes;
}

}  // namespace logmill
