#pragma once

#include "common/memory.h"
#include "engine/input/source.h"

namespace logmill {

// The pieces of a pipe, kept on disk so that they can be read more than once.
class Recording {
 public:
  // Reads `source` to its end.
  explicit Recording(Source& source) {
    ForEachPiece(source, [&](const Piece& piece) {
      pieces_.push_back({Page(ByteBuffer(piece.text)), piece.format, piece.kept_size});
      pieces_.back().text.Spill();
      return true;
    });
  }

  // The recording must outlast the result.
  [[nodiscard]] std::unique_ptr<Source> Play() const { return std::make_unique<Player>(pieces_); }

 private:
  struct Kept {
    Page text;
    std::shared_ptr<const pb::Format> format;
    size_t kept_size;
  };

  class Player final : public Source {
   public:
    explicit Player(const std::vector<Kept>& pieces) : pieces_(pieces) {}

    [[nodiscard]] std::optional<size_t> PieceCount() const override { return pieces_.size(); }

    bool Read(size_t index, Piece& piece) override {
      piece.text = pieces_[index].text.Read(piece.storage);
      piece.format = pieces_[index].format;
      piece.kept_size = pieces_[index].kept_size;
      return true;
    }

   private:
    const std::vector<Kept>& pieces_;
  };

  std::vector<Kept> pieces_;
};

}  // namespace logmill
