#include "engine/aggregate/aggregates.h"

#include "common/error.h"

namespace logmill {
namespace {

using Kind = Aggregate::Kind;
using Slot = StateShape::Slot;

// With this added, or for a minimum subtracted from, the best number is the greatest, and none is
// 0.
constexpr Uint128 kBias = Uint128{1} << 127;
constexpr size_t kSumSize = sizeof(Int128);

}  // namespace

void StateShape::FailOnOverflow() {
  Fail(Failure::kBadInput, "a sum has passed the limit of 1e29");
}

void Aggregate::Fold(char* state, Decimal number) const {
  if (kind == Kind::kMin || kind == Kind::kMax) {
    StateShape::Raise(state + offset,
                      kBias + static_cast<Uint128>(kind == Kind::kMax ? number : -number));
    return;
  }
  StateShape::Sum(state + offset, number);
  if (kind == Kind::kMean) StateShape::Count(state + offset + kSumSize, 1);
}

void Aggregates::Add(Aggregate aggregate) {
  if (aggregate.folds_numbers()) {
    const bool sums = aggregate.kind == Kind::kSum || aggregate.kind == Kind::kMean;
    aggregate.offset = line_shape_.Add(sums ? Slot::kSum : Slot::kGreatest);
    if (aggregate.kind == Kind::kMean) line_shape_.Add(Slot::kCounter);
  } else if (aggregate.kind != Kind::kCount) {
    const bool ranked = aggregate.kind == Kind::kPercentile;
    const auto same = std::ranges::find_if(value_sets_, [&](const ValueSet& set) {
      return set.id == aggregate.values_id && set.ranked == ranked;
    });
    aggregate.value_set = static_cast<size_t>(same - value_sets_.begin());
    if (same == value_sets_.end())
      value_sets_.push_back({aggregate.values_id, aggregate.input, ranked});
  }
  all_.push_back(std::move(aggregate));
}

StateShape Aggregates::group_shape() const {
  StateShape shape = line_shape_;
  for (size_t i = 0; i < value_sets_.size(); ++i) shape.Add(Slot::kCounter);
  return shape;
}

std::optional<Decimal> Aggregates::Result(const Aggregate& aggregate, const char* state) const {
  const char* slot = state + aggregate.offset;
  switch (aggregate.kind) {
    case Kind::kCount:
      return Decimal{Load<uint64_t>(state)} * kDecimalOne;
    case Kind::kDistinct:
      return Decimal{Load<uint64_t>(state + CounterOffset(aggregate.value_set))} * kDecimalOne;
    case Kind::kSum:
      return Load<Int128>(slot);
    case Kind::kMean: {
      constexpr int kMillionth = kDecimalOne / 1'000'000;
      const Int128 count = Load<uint64_t>(slot + kSumSize);
      if (count == 0) return std::nullopt;
      return DivideRounded(Load<Int128>(slot), count * kMillionth) * kMillionth;
    }
    case Kind::kPercentile:
      return std::nullopt;
    case Kind::kMin:
    case Kind::kMax:
      break;
  }
  if (Load<Uint128>(slot) == 0) return std::nullopt;
  const auto best = static_cast<Decimal>(Load<Uint128>(slot) - kBias);
  return aggregate.kind == Kind::kMax ? best : -best;
}

}  // namespace logmill
