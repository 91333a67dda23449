// Which rows of a result would come first if it were sorted by another column.
#pragma once

#include <set>
#include <span>

#include "engine/rows/row_codec.h"
#include "proto/plan.pb.h"

namespace logmill {

// By one column, with ties in the result's own order.
struct RowOrder {
  size_t column;
  bool descending;
  bool operator==(const RowOrder&) const = default;
};

// The order that a result has already.
RowOrder OwnOrder(const pb::RowLayout& layout);

// The result's own order, and then each aggregate that is a number, from the largest.
std::vector<RowOrder> OrdersOfLeaders(const pb::Job& job);

// Finds the first `count` rows in one order. It holds no row, only a short key for each leader.
class Leaders {
 public:
  Leaders(const pb::RowLayout& layout, RowOrder order, size_t count);

  // Rows come in the result's own order. `rank` is the caller's number for one, and must grow.
  void Offer(Text row, uint64_t rank);

  // The first leader's comes first.
  [[nodiscard]] std::vector<uint64_t> Ranks() const;

 private:
  struct Leader {
    std::string key;
    uint64_t rank;
  };
  struct Precedes {
    bool operator()(Text key, Text other) const { return is_reversed ? other < key : key < other; }
    bool operator()(const Leader& a, const Leader& b) const { return (*this)(a.key, b.key); }
    bool is_reversed;
  };

  RowCodec codec_;
  size_t column_;
  size_t count_;
  bool is_own_order_;
  std::multiset<Leader, Precedes> leaders_;
};

// Chooses the rows that a job with `leaders_kept` keeps, in two passes over them.
class LeaderFilter {
 public:
  explicit LeaderFilter(const pb::Job& job);

  // Show it all rows in order with Measure, and then the same again with Keep.
  void Measure(std::span<const Text> rows);
  std::vector<Text> Keep(std::span<const Text> rows);

 private:
  std::vector<Leaders> leaders_;
  uint64_t measured_ = 0;
  uint64_t passed_ = 0;
  std::set<uint64_t> kept_;
};

}  // namespace logmill
