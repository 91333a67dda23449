#include "master/planner.h"

#include <gtest/gtest.h>

namespace logmill {
namespace {

constexpr uint64_t kMebibyte = 1 << 20;

pb::Plan Fitted(uint64_t bytes, size_t workers, uint64_t split_size = 0) {
  pb::Plan plan;
  plan.set_split_size(split_size);
  plan.add_scans()->add_extents()->mutable_chunks()->set_bytes(bytes);
  FitToCluster(plan, workers);
  return plan;
}

TEST(FitToCluster, GivesEachWorkerTwoMapsAndAReducer) {
  const pb::Plan plan = Fitted(600 * kMebibyte, 3);
  EXPECT_NEAR(static_cast<double>(plan.split_size()), 100.0 * kMebibyte, 5.0 * kMebibyte);
  EXPECT_EQ(plan.reducers(), 3);
}

TEST(FitToCluster, KeepsASmallJobInOnePlace) {
  const pb::Plan plan = Fitted(kMebibyte, 100);
  EXPECT_GT(plan.split_size(), kMebibyte);
  EXPECT_EQ(plan.reducers(), 1);
}

TEST(FitToCluster, BoundsHowLongAMapHoldsItsSlot) {
  EXPECT_EQ(Fitted(1'000'000 * kMebibyte, 3).split_size(), 256 * kMebibyte);
}

TEST(FitToCluster, KeepsTheUsersSplitSize) {
  const pb::Plan plan = Fitted(kMebibyte, 3, 1000);
  EXPECT_EQ(plan.split_size(), 1000);
  EXPECT_EQ(plan.reducers(), 3);
}

}  // namespace
}  // namespace logmill
