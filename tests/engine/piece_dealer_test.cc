#include "engine/input/piece_dealer.h"

#include <gmock/gmock.h>

#include <latch>
#include <set>

#include "common/error.h"
#include "common/thread_pool.h"

namespace logmill {
namespace {

using Dealt = std::multiset<std::pair<size_t, size_t>>;

class EmptyPieces final : public Source {
 public:
  EmptyPieces(size_t count, bool is_stream) : count_(count), is_stream_(is_stream) {}
  [[nodiscard]] std::optional<size_t> PieceCount() const override {
    return is_stream_ ? std::nullopt : std::optional(count_);
  }
  bool Read(size_t index, Piece& /*piece*/) override { return index < count_; }

 private:
  size_t count_;
  bool is_stream_;
};

Dealt DealAll(size_t sources, const PieceDealer::Opener& open) {
  PieceDealer dealer(sources, open);
  std::mutex mutex;
  Dealt dealt;
  ThreadPool(4).RunLanes([&] {
    dealer.Deal([&](const Piece& piece) {
      const std::lock_guard lock(mutex);
      dealt.emplace(piece.source, piece.index);
    });
  });
  return dealt;
}

TEST(PieceDealer, DealsEachPieceOnce) {
  constexpr size_t kSources = 60;
  const auto count = [](size_t source) { return source * source % 50; };
  Dealt expected;
  for (size_t source = 0; source < kSources; ++source) {
    for (size_t index = 0; index < count(source); ++index) expected.emplace(source, index);
  }
  const auto open = [&](size_t source) {
    return std::make_unique<EmptyPieces>(count(source), source % 3 == 0);
  };
  for (int round = 0; round < 50; ++round) ASSERT_EQ(DealAll(kSources, open), expected);
}

TEST(PieceDealer, OpensSeveralSourcesAtOnce) {
  std::latch both(2);
  const auto open = [&](size_t /*source*/) {
    both.arrive_and_wait();
    return std::make_unique<EmptyPieces>(1, false);
  };
  EXPECT_EQ(DealAll(2, open), Dealt({{0, 0}, {1, 0}}));
}

TEST(PieceDealer, ASourceThatCannotBeOpenedLeavesNoThreadWaiting) {
  const auto open = [](size_t /*source*/) -> std::unique_ptr<Source> {
    Pause(std::chrono::milliseconds(20), {});
    Fail(Failure::kBadInput, "it is gone");
  };
  EXPECT_THROW(DealAll(1, open), Error);
}

}  // namespace
}  // namespace logmill
