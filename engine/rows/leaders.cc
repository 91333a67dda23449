#include "engine/rows/leaders.h"

#include "engine/expr/query.h"

namespace logmill {
namespace {

// No page shows more of a cell. Texts that agree this far count as a tie.
constexpr size_t kLongestKey = 2048;

bool IsDescending(const pb::RowLayout& layout, size_t column) {
  return std::ranges::find(layout.order(), column, &pb::RowLayout::Order::column)->descending();
}

}  // namespace

RowOrder OwnOrder(const pb::RowLayout& layout) {
  return {layout.order(0).column(), layout.order(0).descending()};
}

std::vector<RowOrder> OrdersOfLeaders(const pb::Job& job) {
  const pb::RowLayout& layout = job.layout();
  std::vector<RowOrder> orders = {OwnOrder(layout)};
  for (auto column = static_cast<int>(Query(job).key_count()); column < layout.columns_size();
       ++column) {
    const RowOrder largest_first = {static_cast<size_t>(column), true};
    if (layout.columns(column).type() == pb::RowLayout::NUMBER && largest_first != orders[0])
      orders.push_back(largest_first);
  }
  return orders;
}

Leaders::Leaders(const pb::RowLayout& layout, RowOrder order, size_t count)
    : codec_(layout),
      column_(order.column),
      count_(count),
      is_own_order_(order == OwnOrder(layout)),
      leaders_(Precedes{order.descending != IsDescending(layout, order.column)}) {}

void Leaders::Offer(Text row, uint64_t rank) {
  const bool is_full = leaders_.size() >= count_;
  if (is_full && (is_own_order_ || count_ == 0)) return;
  const Text key = codec_.EncodedCell(row, column_).substr(0, kLongestKey);
  if (is_full) {
    if (!leaders_.key_comp()(key, leaders_.rbegin()->key)) return;
    leaders_.erase(std::prev(leaders_.end()));
  }
  leaders_.insert({std::string(key), rank});  // It goes behind those with an equal key.
}

std::vector<uint64_t> Leaders::Ranks() const {
  std::vector<uint64_t> ranks;
  for (const Leader& leader : leaders_) ranks.push_back(leader.rank);
  return ranks;
}

LeaderFilter::LeaderFilter(const pb::Job& job) {
  for (const RowOrder order : OrdersOfLeaders(job))
    leaders_.emplace_back(job.layout(), order, job.leaders_kept());
}

void LeaderFilter::Measure(std::span<const Text> rows) {
  for (const Text row : rows) {
    for (Leaders& leaders : leaders_) leaders.Offer(row, measured_);
    ++measured_;
  }
}

std::vector<Text> LeaderFilter::Keep(std::span<const Text> rows) {
  for (; !leaders_.empty(); leaders_.pop_back())
    std::ranges::copy(leaders_.back().Ranks(), std::inserter(kept_, kept_.end()));
  std::vector<Text> kept;
  for (auto rank = kept_.lower_bound(passed_); rank != kept_.end() && *rank < passed_ + rows.size();
       ++rank)
    kept.push_back(rows[*rank - passed_]);
  passed_ += rows.size();
  return kept;
}

}  // namespace logmill
