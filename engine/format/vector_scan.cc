#include "engine/format/vector_scan.h"

#include <array>
#include <bit>
#include <utility>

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

// The first byte that passes. If none before `end` does, some place from `end` on.
template <size_t kWidth, typename Test>
HWY_INLINE const char* Find(const char* at, const char* end, Test test) {
  uint64_t mask = Mask<kWidth>(at, test);
  while (mask == 0) [[unlikely]] {
    if ((at += kWidth) >= end) return at;
    mask = Mask<kWidth>(at, test);
  }
  return at + std::countr_zero(mask);
}

HWY_INLINE uint64_t LowBits(size_t count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

// Writes the offset of each bit that is set, and returns their end.
HWY_INLINE uint32_t* WriteOffsets(uint64_t mask, size_t at, uint32_t* out) {
  const int count = std::popcount(mask);
  // Writing one that may not be there costs less than a branch that cannot be predicted.
  int written = 0;
  do {
    out[written] = static_cast<uint32_t>(at) + static_cast<uint32_t>(std::countr_zero(mask));
    mask &= mask - 1;
  } while (++written < count);
  return out + count;
}

size_t FindLineEnds(Text text, uint32_t* offsets) {
  uint32_t* out = offsets;
  for (size_t at = 0; at < text.size(); at += 64)
    out = WriteOffsets(Mask<64>(text.data() + at, Is{'\n'}), at, out);
  while (out > offsets && out[-1] >= text.size()) --out;
  return static_cast<size_t>(out - offsets);
}

// The bytes from each opening quote up to its closing one. `carry` is all ones if the 64 before
// ended inside quotes, and is set likewise for the next.
HWY_INLINE uint64_t InsideQuotes(uint64_t quotes, uint64_t& carry) {
  for (const int shift : {1, 2, 4, 8, 16, 32}) quotes ^= quotes << shift;
  const uint64_t inside = quotes ^ carry;
  carry = 0 - (inside >> 63);
  return inside;
}

size_t FindCsvRecordEnds(Text text, char delimiter, uint32_t* offsets) {
  uint32_t* out = offsets;
  uint64_t carry = 0;
  uint64_t first_may_open = 1;
  size_t end = text.size();
  for (size_t at = 0; at < end; at += 64) {
    const uint64_t quotes = Mask<64>(text.data() + at, Is{'"'});
    const uint64_t newlines = Mask<64>(text.data() + at, Is{'\n'});
    const uint64_t borders = Mask<64>(text.data() + at, Is{delimiter}) | newlines | quotes;
    const uint64_t inside = InsideQuotes(quotes, carry);
    const uint64_t strays =
        quotes & inside & ~(borders << 1 | std::exchange(first_may_open, borders >> 63));
    if (strays != 0) [[unlikely]]
      end = std::min(end, at + static_cast<size_t>(std::countr_zero(strays)));
    out = WriteOffsets(newlines & ~inside, at, out);
  }
  while (out > offsets && out[-1] >= end) --out;
  return static_cast<size_t>(out - offsets);
}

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
template <bool kQuoted = false>
HWY_INLINE const char* FindDelimiter(Text delimiter, size_t rank, const char* at, const char* end) {
  if (delimiter.size() > 1) [[unlikely]] {
    for (; at < end && (at = Find<64>(at, end, Is{delimiter[0]})) < end; ++at) {
      if (!Between(at, end).starts_with(delimiter)) continue;
      if (rank-- == 0) return at;
      at += delimiter.size() - 1;
    }
    return end;
  }
  for ([[maybe_unused]] uint64_t carry = 0; at < end; at += 64) {
    uint64_t mask = Mask<64>(at, Is{delimiter[0]});
    if constexpr (kQuoted) mask &= ~InsideQuotes(Mask<64>(at, Is{'"'}), carry);
    const auto count = static_cast<size_t>(std::popcount(mask));
    if (rank < count) return std::min(at + SelectBit(mask, rank), end);
    rank -= count;
  }
  return end;
}

template <bool kQuoted>
void ReadColumnOf(Text delimiter, size_t skip, std::span<const Text> lines, const char** cursors,
                  Text* values) {
  for (size_t i = 0; i < lines.size(); ++i) {
    const char* line_end = EndOf(lines[i]);
    const char* begin = cursors[i];
    if (begin != nullptr && skip > 0) {
      begin = FindDelimiter<kQuoted>(delimiter, skip - 1, begin, line_end);
      begin = begin == line_end ? nullptr : begin + delimiter.size();
    }
    if (begin == nullptr) {
      cursors[i] = nullptr;
      values[i] = {};
      continue;
    }
    const char* end = FindDelimiter<kQuoted>(delimiter, 0, begin, line_end);
    values[i] = Between(begin, end);
    cursors[i] = end == line_end ? nullptr : end + delimiter.size();
  }
}

void ReadColumn(Delimiter delimiter, size_t skip, std::span<const Text> lines, const char** cursors,
                Text* values) {
  (delimiter.outside_quotes ? ReadColumnOf<true> : ReadColumnOf<false>)(delimiter.text, skip, lines,
                                                                        cursors, values);
}

char* CopyUnescapingQuotes(Text& text, char* to) {
  const char* from = text.data();
  const char* const end = EndOf(text);
  while (from < end) {
    const char* block_end = std::min(from + 64, end);
    const char* const block = from;
    uint64_t backslashes = Mask<64>(block, Is{'\\'}) & LowBits(static_cast<size_t>(end - block));
    for (; backslashes != 0; backslashes &= backslashes - 1) {
      const char* backslash = block + std::countr_zero(backslashes);
      std::memcpy(to, from, 64);
      to += backslash - from;
      from = backslash + 1;
      if (from < end && *from == '"') [[likely]]
        continue;
      text = Between(backslash, end);
      return to;
    }
    std::memcpy(to, from, 64);
    to += block_end - from;
    from = block_end;
  }
  text = {};
  return to;
}

// Returns the end of the words that it wrote.
HWY_INLINE Text* SplitLine(Text line, Text delimiter, Text* words) {
  const char* word = line.data();
  const char* line_end = EndOf(line);
  if (delimiter.size() > 1) {
    for (const char* end = nullptr; word < line_end; word = end + delimiter.size()) {
      end = FindDelimiter(delimiter, 0, word, line_end);
      if (end > word) *words++ = Between(word, end);
    }
    return words;
  }
  for (const char* at = line.data(); at < line_end; at += 64) {
    uint64_t gaps = delimiter.empty() ? Mask<64>(at, Is{' '}) | Mask<64>(at, IsWithin{'\t', '\r'})
                                      : Mask<64>(at, Is{delimiter[0]});
    for (gaps &= LowBits(static_cast<size_t>(line_end - at)); gaps != 0; gaps &= gaps - 1) {
      const char* end = at + std::countr_zero(gaps);
      *words = Between(word, end);
      words += end > word ? 1 : 0;
      word = end + 1;
    }
  }
  if (word < line_end) *words++ = Between(word, line_end);
  return words;
}

size_t SplitWords(std::span<const Text> lines, const Rows& rows, Text delimiter, Text* words,
                  uint32_t* line_of_word) {
  const hn::CappedTag<uint32_t, 16> d;
  size_t count = 0;
  for (const uint32_t row : rows) {
    const auto end = static_cast<size_t>(SplitLine(lines[row], delimiter, words + count) - words);
    for (; count < end; count += hn::Lanes(d)) hn::StoreU(hn::Set(d, row), d, line_of_word + count);
    count = end;
  }
  return count;
}

}  // namespace logmill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace logmill {

HWY_EXPORT(FindLineEnds);
HWY_EXPORT(FindCsvRecordEnds);
HWY_EXPORT(ReadSteps);
HWY_EXPORT(ReadColumn);
HWY_EXPORT(CopyUnescapingQuotes);
HWY_EXPORT(SplitWords);

void DoWithoutAvx512() { hwy::DisableTargets(HWY_AVX2 - 1); }

char* CopyUnescapingQuotes(Text& text, char* to) {
  return HWY_DYNAMIC_DISPATCH(CopyUnescapingQuotes)(text, to);
}

// The last vector may find more in the padding, and one more than there are may be written.
static uint32_t* RoomForOffsets(Text text, std::vector<uint32_t>& offsets) {
  return RoomFor(text.size() + 64 + 1, offsets);
}

size_t FindLineEnds(Text text, std::vector<uint32_t>& offsets) {
  return HWY_DYNAMIC_DISPATCH(FindLineEnds)(text, RoomForOffsets(text, offsets));
}

void ReadSteps(std::span<const Step> steps, std::span<const Text> lines, const char** cursors,
               Text* const* values, Rows& doubtful) {
  HWY_DYNAMIC_DISPATCH(ReadSteps)(steps, lines, cursors, values, doubtful);
}

size_t FindCsvRecordEnds(Text text, char delimiter, std::vector<uint32_t>& offsets) {
  return HWY_DYNAMIC_DISPATCH(FindCsvRecordEnds)(text, delimiter, RoomForOffsets(text, offsets));
}

void ReadColumn(Delimiter delimiter, size_t skip, std::span<const Text> lines, const char** cursors,
                Text* values) {
  HWY_DYNAMIC_DISPATCH(ReadColumn)(delimiter, skip, lines, cursors, values);
}

size_t SplitWords(std::span<const Text> lines, const Rows& rows, Text delimiter, Text* words,
                  uint32_t* line_of_word) {
  return HWY_DYNAMIC_DISPATCH(SplitWords)(lines, rows, delimiter, words, line_of_word);
}

}  // namespace logmill
#endif
