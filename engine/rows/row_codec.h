#pragma once

#include <optional>
#include <vector>

#include <string>
#include "common/decimal.h"

namespace logmill {
namespace pb {
class RowLayout;
}

std::vector<std::string> ColumnNames(const pb::RowLayout& layout);

// One value of a row on its way in: a key's text, or an aggregate's number.
struct Cell {
  Text text;
  std::optional<Decimal> number;  // If set, `text` is its spelling, or empty for the plain one.
};

// A row is its own sort key: comparing the bytes of two encoded rows orders them as the layout
// says, and no row is the start of another. The master stores this encoding; see docs/storage.md.
class RowCodec {
 public:
  explicit RowCodec(const pb::RowLayout& layout);

  [[nodiscard]] size_t columns() const { return order_.size(); }

  // Both take one cell for each column of the layout.
  Text Encode(const Cell* cells, Arena& arena) const;
  void Decode(Text row, Text* cells, Arena& arena) const;

  // The bytes of one cell, still encoded. They sort in the direction that the layout gives.
  [[nodiscard]] Text EncodedCell(Text row, size_t column) const;

 private:
  struct Part {
    size_t column;
    bool numeric;
    bool descending;
  };
  std::vector<Part> order_;
};

}  // namespace logmill
