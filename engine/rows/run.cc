#include "engine/rows/run.h"

namespace logmill {
namespace {

// A merge holds a block of each of hundreds of runs. This is just under a size that malloc has.
constexpr size_t kBlockSize = 15 << 10;

// A spilled page holds many blocks. This reads the whole rows of about one, from `offset` on.
ByteBuffer ReadSpilledBlock(const Page& page, size_t offset) {
  ByteBuffer block;
  page.ReadPart(offset, kBlockSize, block);
  const auto end_of_row = [&](size_t at) {
    const auto first = static_cast<uint8_t>(block.text()[at]);
    if (first < 0xFF) return at + 1 + first;
    const bool has_length = at + kMaxLengthPrefix <= block.size();
    return at + kMaxLengthPrefix + (has_length ? Load<uint32_t>(block.data() + at + 1) : 0);
  };
  if (end_of_row(0) > block.size()) {
    page.ReadPart(offset + block.size(), end_of_row(0) - block.size(), block);
    return block;
  }
  size_t whole = 0;
  while (whole < block.size() && end_of_row(whole) <= block.size()) whole = end_of_row(whole);
  block.Truncate(whole);
  return block;
}

}  // namespace

ByteBuffer PackBlock(std::span<const Text>& rows, size_t size) {
  size_t count = 0;
  size_t limit = 0;
  for (; count < rows.size() && limit < size; ++count) {
    limit += rows[count].size() + (rows[count].size() < 0xFF ? 1 : kMaxLengthPrefix);
  }
  ByteBuffer bytes;
  char* to = bytes.Reserve(limit);
  for (const Text row : rows.first(count)) to = CopyWithLength(row, to);
  bytes.EndAt(to);
  rows = rows.subspan(count);
  return bytes;
}

void StoredRun::Append(std::span<const Text> rows) {
  while (!rows.empty()) {
    ByteBuffer block = PackBlock(rows, kBlockSize);
    largest_block_ = std::max(largest_block_, block.size());
    MemoryIsAmple() ? static_cast<void>(blocks_->emplace_back(std::move(block)))
                    : SpillInto(*blocks_, std::move(block));
  }
}

Run StoredRun::Read() const {
  return [pages = blocks_, next = size_t{0},
          offset = size_t{0}]() mutable -> std::optional<ByteBuffer> {
    if (next == pages->size()) return std::nullopt;
    const Page& page = (*pages)[next];
    ByteBuffer block;
    block = page.spilled() ? ReadSpilledBlock(page, offset) : ByteBuffer(page.Read(block));
    if ((offset += block.size()) == page.size()) {
      ++next;
      offset = 0;
    }
    return block;
  };
}

std::vector<Run> ReadAll(std::span<const StoredRun> runs) {
  std::vector<Run> readers;
  readers.reserve(runs.size());
  for (const StoredRun& run : runs) readers.push_back(run.Read());
  return readers;
}

Run Concatenate(std::vector<Run> runs) {
  return [runs = std::move(runs), next = size_t{0}]() mutable -> std::optional<ByteBuffer> {
    for (; next < runs.size(); ++next) {
      if (std::optional<ByteBuffer> block = runs[next]()) return block;
    }
    return std::nullopt;
  };
}

}  // namespace logmill
