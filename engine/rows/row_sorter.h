#pragma once

#include <hwy/contrib/sort/vqsort.h>

#include <span>
#include <vector>

#include "common/bytes.h"

namespace logmill {

// Sorts encoded rows, a few bytes at a time as integers. One for each thread.
class RowSorter {
 public:
  // The rows are padded, and none is the start of another.
  void Sort(std::span<Text> rows);

 private:
  // Rows whose first `depth` bytes are equal.
  struct Tie {
    std::span<Text> rows;
    size_t depth;
  };
  void Break(Tie tie);

  hwy::Sorter sort_numbers_;
  std::vector<Tie> ties_;
  std::vector<uint64_t> numbers_;
  std::vector<Text> unsorted_;
};

}  // namespace logmill
