#include "master/event_log.h"

#include <spdlog/spdlog.h>

#include "common/text.h"

namespace logmill {

void EventLog::Record(const Actions& actions) {
  for (const std::string& name : actions.lost_workers) spdlog::warn("worker {} is lost", name);
  for (const auto& [id, attempt] : actions.ended_attempts) {
    const std::string& fate = pb::AttemptRecord::Fate_Name(attempt.fate());
    ++attempts_ended_[fate];
    spdlog::log(attempt.reason().empty() ? spdlog::level::info : spdlog::level::warn,
                "submission {} task {} attempt {} on {}: {} after {} ms{}{}", id,
                Printable(attempt.task()), attempt.id(), attempt.worker(), fate,
                attempt.ended() - attempt.started(), attempt.reason().empty() ? "" : ": ",
                Printable(attempt.reason()));
  }
  for (const pb::Submission& submission : actions.ended) {
    const std::string& state = pb::State_Name(submission.status().state());
    ++submissions_ended_[state];
    spdlog::info("submission {}: {}", submission.status().id(), state);
  }
}

void EventLog::Problem(const std::string& problem) {
  if (std::exchange(last_problem_, problem) != problem) spdlog::error("{}", problem);
}

void EventLog::Collect(Metrics& metrics) const {
  metrics.Add("submissions_total", "Submissions that have ended.", "state", submissions_ended_);
  metrics.Add("attempts_total", "Attempts that have ended.", "fate", attempts_ended_);
}

}  // namespace logmill
