#include "common/bytes.h"

#include "common/error.h"

namespace logmill {

void ByteBuffer::Reallocate(size_t needed) {
  capacity_ = std::max(needed, 2 * capacity_);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity_ + kPadding);
  Copy(text(), larger.get());
  bytes_ = std::move(larger);
}

void Arena::StartBlock(size_t limit) {
  constexpr size_t kBlockSize = (64 << 10) - kPadding;
  full_.push_back(std::exchange(current_, {}));
  current_.Reserve(std::max(limit + 1, kBlockSize));
}

void FailOnCorruptData() { Fail(Failure::kSystem, "rows or partial results are corrupt"); }

}  // namespace logmill
