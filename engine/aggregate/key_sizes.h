#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>

#include "common/bytes.h"

// Hashing and comparing keys, by the class of their size. Within a class neither has a branch, so a
// loop over the keys of one class mispredicts nothing. Keys are padded.
namespace logmill {

// What a seed expands to.
struct HashSecret {
  explicit HashSecret(uint64_t seed) { XXH3_generateSecret_fromSeed(bytes.data(), seed); }
  [[nodiscard, gnu::always_inline]] uint64_t Hash(const void* data, size_t size) const {
    return XXH3_64bits_withSecret(data, size, bytes.data(), bytes.size());
  }

  std::array<char, XXH3_SECRET_DEFAULT_SIZE> bytes;
};

struct ShortKeys {
  static constexpr size_t kLongest = 16;
  static constexpr size_t kUsual = 16;  // How much of a key is worth prefetching.

  static Uint128 Bytes(Text key) {
    static constexpr auto kMasks = [] {
      std::array<Uint128, kLongest + 1> masks{};
      for (size_t size = 1; size <= kLongest; ++size) masks[size] = masks[size - 1] << 8 | 0xFF;
      return masks;
    }();
    return Load<Uint128>(key.data()) & kMasks[key.size()];
  }
  [[gnu::flatten]] static uint64_t Hash(Text key, const HashSecret& secret) {
    const Uint128 bytes = Bytes(key);
    return secret.Hash(&bytes, sizeof bytes);
  }
  static bool Equal(Text a, Text b) { return a.size() == b.size() && Bytes(a) == Bytes(b); }
};

// Four runs of kWidth bytes, which may overlap, cover such a key.
template <size_t kWidth>
struct QuarteredKeys {
  static constexpr size_t kLongest = 4 * kWidth;
  static constexpr size_t kUsual = 3 * kWidth;

  [[gnu::flatten]] static uint64_t Hash(Text key, const HashSecret& secret) {
    std::array<char, kLongest> spread;
    char* to = spread.data();
    ForEachQuarter<kWidth>(key.size(), [&](size_t at) {
      std::memcpy(to, key.data() + at, kWidth);
      to += kWidth;
    });
    return secret.Hash(spread.data(), spread.size());
  }
  static bool Equal(Text a, Text b) {
    using Words [[gnu::vector_size(16)]] = uint64_t;
    if (a.size() != b.size()) return false;
    Words different{};
    ForEachQuarter<kWidth>(a.size(), [&](size_t at) {
      for (size_t part = 0; part < kWidth; part += sizeof(Words))
        different |= Load<Words>(a.data() + at + part) ^ Load<Words>(b.data() + at + part);
    });
    return (different[0] | different[1]) == 0;
  }
};

struct LongKeys {
  static constexpr size_t kUsual = 48;
  static uint64_t Hash(Text key, const HashSecret& secret) {
    return secret.Hash(key.data(), key.size());
  }
  static bool Equal(Text a, Text b) { return a == b; }
};

inline constexpr size_t kSizeClasses = 4;

inline size_t SizeClassOf(Text key) {
  return static_cast<size_t>(key.size() > ShortKeys::kLongest) +
         static_cast<size_t>(key.size() > QuarteredKeys<16>::kLongest) +
         static_cast<size_t>(key.size() > QuarteredKeys<32>::kLongest);
}

// Calls `work` with an object of that class.
template <typename Work>
[[gnu::always_inline]] inline auto WithSizeClass(size_t size_class, Work work) {
  if (size_class == 0) return work(ShortKeys());
  if (size_class == 1) return work(QuarteredKeys<16>());
  return size_class == 2 ? work(QuarteredKeys<32>()) : work(LongKeys());
}

struct AnyKeys {
  static uint64_t Hash(Text key, const HashSecret& secret) {
    return WithSizeClass(SizeClassOf(key), [&](auto sized) { return sized.Hash(key, secret); });
  }
  static bool Equal(Text a, Text b) {
    return WithSizeClass(SizeClassOf(a), [&](auto sized) { return sized.Equal(a, b); });
  }
};

}  // namespace logmill
