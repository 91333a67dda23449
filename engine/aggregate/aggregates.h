#pragma once

#include <optional>
#include <string>

#include "common/decimal.h"
#include "engine/aggregate/state_shape.h"

namespace logmill {

struct Aggregate {
  enum class Kind { kCount, kSum, kMin, kMax, kMean, kDistinct, kPercentile };

  // Whether a number from each line goes straight into the state.
  [[nodiscard]] bool folds_numbers() const { return kind >= Kind::kSum && kind <= Kind::kMean; }

  void Fold(char* state, Decimal number) const;

  Kind kind = Kind::kCount;
  size_t input = 0;
  bool of_time = false;
  Decimal percent = 0;
  std::string values_id;  // The same for aggregates with the same input.

  size_t offset = 0;     // Of its first slot.
  size_t value_set = 0;  // For a distinct count or a percentile.
};

// The values of one input, kept for each group until repeats are gone.
struct ValueSet {
  std::string id;
  size_t input;
  bool ranked;  // Numbers for percentiles, or else text to be counted.
};

// The aggregates of a job, and where each keeps its state.
class Aggregates {
 public:
  void Add(Aggregate aggregate);

  [[nodiscard]] const std::vector<Aggregate>& all() const { return all_; }
  [[nodiscard]] const std::vector<ValueSet>& value_sets() const { return value_sets_; }

  // The state that lines are folded into.
  [[nodiscard]] const StateShape& line_shape() const { return line_shape_; }

  // That, followed by a counter for each value set.
  [[nodiscard]] StateShape group_shape() const;
  [[nodiscard]] size_t CounterOffset(size_t value_set) const {
    return line_shape_.size() + 8 * value_set;
  }

  // The answer, or nothing if every value was missing. A percentile's is not in the state.
  [[nodiscard]] std::optional<Decimal> Result(const Aggregate& aggregate, const char* state) const;

 private:
  std::vector<Aggregate> all_;
  std::vector<ValueSet> value_sets_;
  StateShape line_shape_;
};

}  // namespace logmill
