// What the vector loops are made of. Highway includes it once for each target.
#if defined(LOGMILL_VECTOR_MASKS) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGMILL_VECTOR_MASKS
#undef LOGMILL_VECTOR_MASKS
#else
#define LOGMILL_VECTOR_MASKS
#endif

#include <hwy/highway.h>

#include <bit>

HWY_BEFORE_NAMESPACE();
namespace logmill::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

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

struct IsOutside {
  template <typename D>
  HWY_INLINE auto operator()(D d, hn::Vec<D> bytes) const {
    // With `low` moved to the least value, one comparison is enough.
    return hn::Gt(hn::Add(bytes, hn::Set(d, static_cast<int8_t>(INT8_MIN - low))),
                  hn::Set(d, static_cast<int8_t>(INT8_MIN + high - low)));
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

}  // namespace logmill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
