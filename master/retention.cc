#include "master/retention.h"

#include <spdlog/spdlog.h>

#include "common/duration.h"

namespace logmill {

void RemoveOldResults(Retention retention, SavedState& state, ResultStore& results) {
  constexpr int64_t kMostConsidered = 1000;
  constexpr std::chrono::milliseconds kLongestTurn(50);
  const auto turn_ends = std::chrono::steady_clock::now() + kLongestTurn;
  const auto is_too_old = [&](const SavedState::Ended& ended) {
    return ended.at < UnixSeconds() - retention.seconds;
  };
  const auto is_too_much = [&] { return state.bytes_of_results() > retention.bytes; };
  if (!is_too_much() && std::ranges::none_of(state.FirstToEnd(1), is_too_old)) return;

  const std::vector<SavedState::Ended> oldest = state.FirstToEnd(kMostConsidered);
  const auto newest_result =
      std::find_if(oldest.rbegin(), oldest.rend(), std::mem_fn(&SavedState::Ended::has_result));
  for (const SavedState::Ended& ended : oldest) {
    if (!is_too_old(ended) && (!is_too_much() || &ended == &oldest.back())) return;
    if (!is_too_old(ended) && newest_result != oldest.rend() && &ended == &*newest_result) continue;
    // A newer result must not go in its place only because this one is read for a moment.
    if (results.IsBeingRead(ended.id) && state.bytes_of_results() / 2 <= retention.bytes) return;
    if (results.IsBeingRead(ended.id)) continue;
    spdlog::info("submission {}: removed, by {}", ended.id,
                 is_too_old(ended) ? "--keep-results" : "--results-size");
    state.DeleteSubmission(ended.id);
    if (std::chrono::steady_clock::now() >= turn_ends) return;
  }
}

}  // namespace logmill
