#include "master/planner.h"

#include <gtest/gtest.h>

#include "engine/expr/query.h"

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

// The bytes of each map of files with these sizes, each on the worker beside it.
std::vector<uint64_t> Maps(const std::vector<std::pair<std::string, uint64_t>>& files) {
  pb::Plan plan;
  plan.set_split_size(1000);
  plan.add_files();
  pb::Job& job = *plan.add_jobs();
  *job.mutable_layout() = Query(job).layout;
  pb::Scan& scan = *plan.add_scans();
  scan.add_jobs(0);
  for (const auto& [worker, size] : files) {
    pb::Extent::Local& local = *scan.add_extents()->mutable_local();
    local.set_worker(worker);
    local.set_length(size);
    local.mutable_pin()->set_size(size);
  }
  const StagePlan stages = PlanStages(plan);
  std::vector<uint64_t> sizes;
  std::ranges::transform(stages.stages[0].splits, std::back_inserter(sizes), BytesOf);
  return sizes;
}

TEST(PlanStages, MakesNoMapOfAFewLeftoverBytes) {
  EXPECT_EQ(Maps({{"w1", 2040}}), (std::vector<uint64_t>{1000, 1040}));
  EXPECT_EQ(Maps({{"w1", 2400}}), (std::vector<uint64_t>{1000, 1000, 400}));
  EXPECT_EQ(Maps({{"w1", 1000}, {"w2", 40}}), (std::vector<uint64_t>{1000, 40}));
}

}  // namespace
}  // namespace logmill
