#include "engine/aggregate/portions.h"

#include <bit>

namespace logmill {
namespace {

using Visit = std::function<void(Partition&, const Partition&)>;

constexpr int kHashBits = 32;
constexpr int kMostBitsAtOnce = 5;
// Up to here, dividing a partition needs no second trip to disk.
constexpr size_t kPortionsHeld = 4;

// Uses up `whole`, so that its pages are freed as the parts fill.
template <typename Choose>
std::vector<Partition> Deal(Partition whole, size_t state_size, size_t count, Choose choose) {
  std::vector<Partition> parts(count);
  size_t held = 0;
  while (!whole.pages().empty()) {
    Partition page = whole.TakeLastPage();
    page.ForEachRecord(state_size,
                       [&](Record record) { parts[choose(record)].AddCopy(record, state_size); });
    if ((held += page.size()) < kPortionsHeld * PortionLimit()) continue;
    for (Partition& part : parts) part.Spill();
    held = 0;
  }
  return parts;
}

void Divide(Partition partition, size_t state_size, int bits_used, const Visit& visit) {
  const size_t size = partition.size();
  if (size <= PortionLimit()) {
    partition.Load();
    if (size > 0) visit(partition, {});
    return;
  }
  if (bits_used == kHashBits) {
    std::vector<Partition> kinds = Deal(std::move(partition), state_size, 2, [](Record record) {
      return record.is_ranked_value() ? 1 : 0;
    });
    kinds[0].Load();
    return visit(kinds[0], kinds[1]);
  }

  // An index goes by the low bits of the hash, so this takes the high ones.
  // If one round was not enough, one hash is most of it, and the rest is shed in the fewest rounds.
  const int wanted =
      bits_used > 0 ? kMostBitsAtOnce : static_cast<int>(std::bit_width(size / PortionLimit()));
  const int bits = std::min({wanted, kMostBitsAtOnce, kHashBits - bits_used});
  std::vector<Partition> parts =
      Deal(std::move(partition), state_size, size_t{1} << bits,
           [&](Record record) { return record.hash() << bits_used >> (kHashBits - bits); });
  for (Partition& part : parts) Divide(std::move(part), state_size, bits_used + bits, visit);
}

}  // namespace

void ForEachPortion(Partition partition, size_t state_size, const Visit& visit) {
  Divide(std::move(partition), state_size, 0, visit);
}

}  // namespace logmill
