#include "engine/format/vector_steps.h"

#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/format/vector_steps.cc"
#include <hwy/foreach_target.h>  // Must come first.
#include <hwy/highway.h>

#include "engine/format/vector_masks.h"

HWY_BEFORE_NAMESPACE();
namespace logmill::HWY_NAMESPACE {

using Shape = Step::Shape;

// The bytes at which a field of this shape may end.
template <Shape kShape>
struct Stops {
  static constexpr size_t kWidth = kShape == Shape::kQuoted ? 64 : 32;

  template <typename D>
  HWY_INLINE auto operator()(D d, hn::Vec<D> bytes) const {
    if constexpr (kShape == Shape::kNumber) {
      return hn::Not(IsWithin{'0', '9'}(d, bytes));
    } else if constexpr (kShape == Shape::kStamp) {
      return IsEither{'[', ']'}(d, bytes);
    } else if constexpr (kShape == Shape::kWord) {
      return IsEither{stop, ' '}(d, bytes);
    } else {
      return Is{kShape == Shape::kRest ? '\n' : stop}(d, bytes);
    }
  }
  char stop;
};

// Where a field ends, and whether that is so plain that it needs no closer look.
struct End {
  const char* at;
  bool plain;
};

// `mask` has the stops among the field's first bytes. The end may lie past that of the line.
template <Shape kShape>
HWY_INLINE End EndOfField(const char* begin, const char* line_end, Stops<kShape> stops,
                          uint64_t mask) {
  if constexpr (kShape == Shape::kRest) return {std::max(begin, line_end), true};
  if constexpr (kShape == Shape::kNumber) {
    mask &= ~static_cast<uint64_t>(((*begin - '+') & ~2) == 0);  // A sign, or a dash.
    const int size = std::countr_zero(mask);
    return {begin + size, size % 64 != 0};
  }
  const char* end = begin + std::countr_zero(mask);
  if (mask == 0) [[unlikely]]
    end = Find<Stops<kShape>::kWidth>(begin, line_end, stops);
  if constexpr (kShape == Shape::kQuoted) return {end, end == begin || end[-1] != '\\'};
  if constexpr (kShape == Shape::kList)
    return {end, end != begin && end[-1] != ',' && end[1] != ':'};
  return {end, true};
}

// Compares up to eight bytes in one go.
class Literal {
 public:
  explicit Literal(Text text) : text_(text), mask_(LowBits(8 * text.size())) {
    uint64_t head = 0;
    std::memcpy(&head, text.data(), std::min<size_t>(text.size(), 8));
    head_ = head;
  }
  [[nodiscard]] size_t size() const { return text_.size(); }
  [[nodiscard]] HWY_INLINE bool IsAt(const char* at) const {
    return (logmill::Load<uint64_t>(at) & mask_) == head_ &&
           (size() <= 8 || std::ranges::mismatch(text_, Text(at, size())).in1 == text_.end());
  }

 private:
  Text text_;
  uint64_t mask_;
  uint64_t head_;
};

// A mask takes long to get from a vector to a branch, and all that waits for it clogs the core. So
// one loop only stores the masks of some lines, and another uses them.
template <Shape kShape, bool kKept>
void ReadShaped(const Step& step, std::span<const Text> lines, const char** cursors, Text* values,
                Rows& doubtful) {
  constexpr size_t kAtOnce = 256;
  // Copies, because the stores below could alias the step for all that the compiler knows.
  const Literal literal(step.literal.empty() ? Text(&step.stop, 1) : step.literal);
  const size_t skipped = step.literal.size();
  const Literal closer(step.closer);
  const size_t min_size = step.min_size;
  const Stops<kShape> stops{step.stop};
  // What must be left of the line for it to go on, or to end.
  const ptrdiff_t to_go_on = step.last ? PTRDIFF_MAX : std::ssize(literal);
  const ptrdiff_t to_end = step.may_end ? std::ssize(closer) : PTRDIFF_MAX;

  std::array<uint64_t, kAtOnce> masks;
  // With no call in the loop, the above stay in registers.
  std::array<uint32_t, kAtOnce> doubted;
  for (size_t first = 0; first < lines.size(); first += kAtOnce) {
    const size_t last = std::min(first + kAtOnce, lines.size());
    for (size_t i = first; i < last; ++i) {
      if (cursors[i] != nullptr) [[likely]]
        masks[i - first] = Mask<Stops<kShape>::kWidth>(cursors[i] + min_size, stops);
    }
    size_t doubts = 0;
    for (size_t i = first; i < last; ++i) {
      const char* begin = cursors[i];
      if (begin == nullptr) [[unlikely]] {
        if constexpr (kKept) values[i] = {};
        continue;
      }
      const char* line_end = EndOf(lines[i]);
      auto [end, plain] = EndOfField(begin + min_size, line_end, stops, masks[i - first]);
      if (plain && line_end - end >= to_go_on && literal.IsAt(end)) [[likely]] {
        if constexpr (kKept) values[i] = Between(begin, end);
        cursors[i] = end + skipped;
        continue;
      }
      if (end > line_end && line_end >= begin + min_size && kShape != Shape::kNumber &&
          kShape != Shape::kStamp && kShape != Shape::kQuoted) {
        end = line_end;
        plain = kShape != Shape::kList || (end != begin && end[-1] != ',');
      }
      if constexpr (kKept) values[i] = Between(begin, end);
      cursors[i] = nullptr;
      const ptrdiff_t left = line_end - end;
      if (plain && left >= to_end && closer.IsAt(end) &&
          (left == to_end || end[to_end] == step.separator))
        continue;
      doubted[doubts++] = static_cast<uint32_t>(i);
    }
    doubtful.insert(doubtful.end(), doubted.begin(),
                    doubted.begin() + static_cast<ptrdiff_t>(doubts));
  }
}

template <bool kKept>
auto ReaderOf(Shape shape) {
  return shape == Shape::kNumber   ? ReadShaped<Shape::kNumber, kKept>
         : shape == Shape::kQuoted ? ReadShaped<Shape::kQuoted, kKept>
         : shape == Shape::kList   ? ReadShaped<Shape::kList, kKept>
         : shape == Shape::kStamp  ? ReadShaped<Shape::kStamp, kKept>
         : shape == Shape::kRest   ? ReadShaped<Shape::kRest, kKept>
         : shape == Shape::kWord   ? ReadShaped<Shape::kWord, kKept>
                                   : ReadShaped<Shape::kText, kKept>;
}

void ReadSteps(std::span<const Step> steps, std::span<const Text> lines, const char** cursors,
               Text* const* values, Rows& doubtful) {
  for (const Step& step : steps) {
    Text* kept = *values++;
    (kept != nullptr ? ReaderOf<true> : ReaderOf<false>)(step.shape)(step, lines, cursors, kept,
                                                                     doubtful);
  }
}

}  // namespace logmill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace logmill {

HWY_EXPORT(ReadSteps);

void ReadSteps(std::span<const Step> steps, std::span<const Text> lines, const char** cursors,
               Text* const* values, Rows& doubtful) {
  HWY_DYNAMIC_DISPATCH(ReadSteps)(steps, lines, cursors, values, doubtful);
}

}  // namespace logmill
#endif
