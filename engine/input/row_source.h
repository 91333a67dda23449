#pragma once

#include "engine/input/source.h"
#include "engine/rows/run.h"
#include "proto/plan.pb.h"

namespace logmill {

// Another job's rows as the input of a job. Each block is a piece.
class RowSource final : public Source {
 public:
  RowSource(Run rows, const pb::Format& format)
      : rows_(std::move(rows)), format_(std::make_shared<pb::Format>(format)) {}

  [[nodiscard]] std::optional<size_t> PieceCount() const override { return std::nullopt; }

  bool Read(size_t /*index*/, Piece& piece) override {
    const std::shared_ptr<const RowBlock> block = rows_();
    if (!block) return false;
    piece.storage.Clear();
    piece.storage.Append(block->bytes());
    piece.text = piece.storage.text();
    piece.format = format_;
    return true;
  }

 private:
  Run rows_;
  std::shared_ptr<const pb::Format> format_;
};

}  // namespace logmill
