#include "master/quorum.h"

#include <array>

namespace logmill {
namespace {

// While a worker gains or loses its vote, a quorum must hold both without it and with it.
constexpr std::array kWithChanging = {false, true};

size_t Count(const Catalog& catalog, bool with_changing, const WorkerTest& test = nullptr) {
  return static_cast<size_t>(std::ranges::count_if(catalog.workers(), [&](const auto& entry) {
    const pb::WorkerInfo& worker = entry.second;
    const bool votes = worker.vote() == pb::WorkerInfo::FULL ||
                       (with_changing && worker.vote() == pb::WorkerInfo::CHANGING);
    return votes && (!test || test(worker));
  }));
}

}  // namespace

bool CanWrite(const Catalog& catalog, const WorkerTest& agrees) {
  return CountVoters(catalog) > 0 && std::ranges::all_of(kWithChanging, [&](bool with_changing) {
           return 2 * Count(catalog, with_changing, agrees) >= Count(catalog, with_changing);
         });
}

bool CanTakeOver(const Catalog& catalog, const WorkerTest& agrees, const WorkerTest& is_gone) {
  return std::ranges::all_of(kWithChanging, [&](bool with_changing) {
    const size_t voters = Count(catalog, with_changing);
    const size_t agreeing = Count(catalog, with_changing, agrees);
    return 2 * agreeing > voters || agreeing + Count(catalog, with_changing, is_gone) >= voters;
  });
}

size_t CountVoters(const Catalog& catalog) { return Count(catalog, /*with_changing=*/true); }

}  // namespace logmill
