#include "engine/format/vector_scan.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/format/vector_scan.cc"
#include <hwy/foreach_target.h>  // Must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace logmill::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Shape = Step::Shape;

// Tests on bytes. They are structs, as lambdas would not be built for the vector target.
struct Is {
  template <typename D>
  HWY_INLINE auto operator()(D d, hn::Vec<D> bytes) const {
    return hn::Eq(bytes, hn::Set(d, static_cast<int8_t>(byte)));
  }
  char byte;
};

struct IsEither {
  template <typename D>
  HWY_INLINE auto operator()(D d, hn::Vec<D> bytes) const {
    return hn::Or(Is{one}(d, bytes), Is{other}(d, bytes));
  }
  char one;
  char other;
};

struct IsWithin {
  template <typename D>
  HWY_INLINE auto operator()(D d, hn::Vec<D> bytes) const {
    return hn::And(hn::Gt(bytes, hn::Set(d, static_cast<int8_t>(low - 1))),
                   hn::Lt(bytes, hn::Set(d, static_cast<int8_t>(high + 1))));
  }
  char low;
  char high;
};

// Bit i tells whether byte i of the next kWidth passes the test.
template <size_t kWidth, typename Test>
HWY_INLINE uint64_t Mask(const char* at, Test test) {
  const hn::CappedTag<int8_t, kWidth> d;
  uint64_t mask = 0;
  for (size_t i = 0; i < kWidth; i += hn::Lanes(d)) {
    uint64_t bits = 0;
    hn::StoreMaskBits(d, test(d, hn::LoadU(d, reinterpret_cast<const int8_t*>(at + i))),
                      reinterpret_cast<uint8_t*>(&bits));
    mask |= bits << i;
  }
  return mask;
}

// The first byte that passes, or `end`.
template <size_t kWidth, typename Test>
HWY_INLINE const char* Find(const char* at, const char* end, Test test) {
  for (; at < end; at += kWidth) {
    const uint64_t mask = Mask<kWidth>(at, test);
    if (mask != 0) return std::min(at + std::countr_zero(mask), end);
  }
  return end;
}

HWY_INLINE uint64_t LowBits(size_t count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

size_t FindLineEnds(Text text, uint32_t* offsets) {
  uint32_t* out = offsets;
  for (size_t at = 0; at < text.size(); at += 64) {
    uint64_t mask = Mask<64>(text.data() + at, Is{'\n'});
    if (text.size() - at < 64) mask &= LowBits(text.size() - at);
    const int count = std::popcount(mask);
    // Writing one that may not be there costs less than a branch that cannot be predicted.
    int written = 0;
    do {
      out[written] = static_cast<uint32_t>(at) + static_cast<uint32_t>(std::countr_zero(mask));
      mask &= mask - 1;
    } while (++written < count);
    out += count;
  }
  return static_cast<size_t>(out - offsets);
}

// Where the field plainly ends; null if that takes a closer look.
template <Shape kShape>
HWY_INLINE const char* PlainEnd(const char* begin, const char* line_end, char stop) {
  if constexpr (kShape == Shape::kNumber) {
    const uint64_t digits = Mask<32>(begin, IsWithin{'0', '9'});
    const int size = std::countr_one(digits | static_cast<uint64_t>(*begin == '-') |
                                     static_cast<uint64_t>(*begin == '+'));
    return size == 0 || size == 32 || begin + size > line_end ? nullptr : begin + size;
  } else if constexpr (kShape == Shape::kQuoted) {
    const char* end = Find<64>(begin, line_end, Is{'"'});
    return end > begin && end[-1] == '\\' ? nullptr : end;
  } else if constexpr (kShape == Shape::kList) {
    const char* end = Find<32>(begin, line_end, Is{' '});
    return end == begin || end[-1] == ',' || (end < line_end && end[1] == ':') ? nullptr : end;
  } else if constexpr (kShape == Shape::kStamp) {
    return Find<32>(begin, line_end, IsEither{'[', ']'});
  } else if constexpr (kShape == Shape::kRest) {
    return line_end;
  } else {
    return Find<32>(begin, line_end, Is{stop});
  }
}

// Compares up to eight bytes in one go.
class Literal {
 public:
  explicit Literal(Text text) : text_(text), mask_(LowBits(8 * text.size())) {
    std::memcpy(&head_, text.data(), std::min<size_t>(text.size(), 8));
  }
  [[nodiscard]] size_t size() const { return text_.size(); }
  [[nodiscard]] HWY_INLINE bool IsAt(const char* at, const char* end) const {
    return at + size() <= end && (logmill::Load<uint64_t>(at) & mask_) == head_ &&
           (size() <= 8 || Text(at, size()) == text_);
  }

 private:
  Text text_;
  uint64_t mask_;
  uint64_t head_ = 0;
};

template <Shape kShape>
void ReadShaped(const Step& step, std::span<const Text> lines, const char** cursors, Text* values,
                Rows& doubtful) {
  const Literal literal(step.literal);
  const Literal closer(step.closer);
  // Copies, because the stores below could alias the step for all that the compiler knows.
  const size_t min_size = step.min_size;
  const char stop = step.stop;
  const char separator = step.separator;
  const bool may_go_on = !step.last;
  const bool may_end = step.may_end;

  for (size_t i = 0; i < lines.size(); ++i) {
    const char* begin = cursors[i];
    if (begin == nullptr) {
      values[i] = {};
      continue;
    }
    const char* line_end = EndOf(lines[i]);
    const char* end =
        begin + min_size > line_end ? nullptr : PlainEnd<kShape>(begin + min_size, line_end, stop);
    if (end != nullptr) [[likely]] {
      values[i] = Between(begin, end);
      if (may_go_on && end < line_end && literal.IsAt(end, line_end)) {
        cursors[i] = end + literal.size();
        continue;
      }
      if (may_end && closer.IsAt(end, line_end) &&
          (end + closer.size() == line_end || end[closer.size()] == separator)) {
        cursors[i] = nullptr;
        continue;
      }
    }
    cursors[i] = nullptr;
    doubtful.push_back(static_cast<uint32_t>(i));
  }
}

void ReadStep(const Step& step, std::span<const Text> lines, const char** cursors, Text* values,
              Rows& doubtful) {
  const auto read = step.shape == Shape::kNumber   ? ReadShaped<Shape::kNumber>
                    : step.shape == Shape::kQuoted ? ReadShaped<Shape::kQuoted>
                    : step.shape == Shape::kList   ? ReadShaped<Shape::kList>
                    : step.shape == Shape::kStamp  ? ReadShaped<Shape::kStamp>
                    : step.shape == Shape::kRest   ? ReadShaped<Shape::kRest>
                                                   : ReadShaped<Shape::kText>;
  read(step, lines, cursors, values, doubtful);
}

// The position of set bit number `rank`, counted from zero.
HWY_INLINE int SelectBit(uint64_t mask, size_t rank) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  return std::countr_zero(_pdep_u64(uint64_t{1} << rank, mask));
#else
  for (; rank > 0; --rank) mask &= mask - 1;
  return std::countr_zero(mask);
#endif
}

// Delimiter number `rank` from `at` on, counted from zero, or `end`.
HWY_INLINE const char* FindDelimiter(Text delimiter, size_t rank, const char* at, const char* end) {
  if (delimiter.size() > 1) [[unlikely]] {
    for (; (at = Find<64>(at, end, Is{delimiter[0]})) < end; ++at) {
      if (!Between(at, end).starts_with(delimiter)) continue;
      if (rank-- == 0) return at;
      at += delimiter.size() - 1;
    }
    return end;
  }
  for (; at < end; at += 64) {
    const uint64_t mask = Mask<64>(at, Is{delimiter[0]});
    const auto count = static_cast<size_t>(std::popcount(mask));
    if (rank < count) return std::min(at + SelectBit(mask, rank), end);
    rank -= count;
  }
  return end;
}

void ReadColumn(Text delimiter, size_t skip, std::span<const Text> lines, const char** cursors,
                Text* values) {
  for (size_t i = 0; i < lines.size(); ++i) {
    const char* line_end = EndOf(lines[i]);
    const char* begin = cursors[i];
    if (begin != nullptr && skip > 0) {
      begin = FindDelimiter(delimiter, skip - 1, begin, line_end);
      begin = begin == line_end ? nullptr : begin + delimiter.size();
    }
    if (begin == nullptr) {
      cursors[i] = nullptr;
      values[i] = {};
      continue;
    }
    const char* end = FindDelimiter(delimiter, 0, begin, line_end);
    values[i] = Between(begin, end);
    cursors[i] = end == line_end ? nullptr : end + delimiter.size();
  }
}

void SplitWords(Text line, Text delimiter, std::vector<Text>& words) {
  const char* word = line.data();
  const char* line_end = EndOf(line);
  if (delimiter.size() > 1) {
    for (const char* end = nullptr; word < line_end; word = end + delimiter.size()) {
      end = FindDelimiter(delimiter, 0, word, line_end);
      if (end > word) words.push_back(Between(word, end));
    }
    return;
  }
  for (const char* at = line.data(); at < line_end; at += 64) {
    uint64_t gaps = delimiter.empty() ? Mask<64>(at, Is{' '}) | Mask<64>(at, IsWithin{'\t', '\r'})
                                      : Mask<64>(at, Is{delimiter[0]});
    for (gaps &= LowBits(static_cast<size_t>(line_end - at)); gaps != 0; gaps &= gaps - 1) {
      const char* end = at + std::countr_zero(gaps);
      if (end > word) words.push_back(Between(word, end));
      word = end + 1;
    }
  }
  if (word < line_end) words.push_back(Between(word, line_end));
}

}  // namespace logmill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace logmill {

HWY_EXPORT(FindLineEnds);
HWY_EXPORT(ReadStep);
HWY_EXPORT(ReadColumn);
HWY_EXPORT(SplitWords);

size_t FindLineEnds(Text text, uint32_t* offsets) {
  return HWY_DYNAMIC_DISPATCH(FindLineEnds)(text, offsets);
}

void ReadStep(const Step& step, std::span<const Text> lines, const char** cursors, Text* values,
              Rows& doubtful) {
  HWY_DYNAMIC_DISPATCH(ReadStep)(step, lines, cursors, values, doubtful);
}

void ReadColumn(Text delimiter, size_t skip, std::span<const Text> lines, const char** cursors,
                Text* values) {
  HWY_DYNAMIC_DISPATCH(ReadColumn)(delimiter, skip, lines, cursors, values);
}

void SplitWords(Text line, Text delimiter, std::vector<Text>& words) {
  HWY_DYNAMIC_DISPATCH(SplitWords)(line, delimiter, words);
}

}  // namespace logmill
#endif
