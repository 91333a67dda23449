#pragma once

#include <atomic>

#include "engine/input/pinned_file.h"
#include "engine/input/source.h"

namespace logmill {

// A range of a plain file. A line belongs to the piece that holds its first byte.
class FileSource final : public Source {
 public:
  struct Range {
    uint64_t first_line;  // Where the file's text starts.
    uint64_t begin;
    uint64_t end;
    size_t piece_size;
  };

  FileSource(PinnedFile file, Range range, std::shared_ptr<const pb::Format> format);

  [[nodiscard]] std::optional<size_t> PieceCount() const override { return piece_count_; }
  bool Read(size_t index, Piece& piece) override;

 private:
  Text ReadLines(uint64_t begin, uint64_t end, ByteBuffer& buffer) const;

  PinnedFile file_;
  Range range_;
  std::shared_ptr<const pb::Format> format_;
  size_t piece_count_;
  std::atomic<size_t> pieces_read_ = 0;
};

}  // namespace logmill
