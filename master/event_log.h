#pragma once

#include "common/metrics.h"
#include "master/coordinator.h"

namespace logmill {

// Writes what becomes of workers, attempts and submissions to the log, and counts it for metrics.
class EventLog {
 public:
  void Record(const Actions& actions);

  // A problem that lasts, such as a full disk, is logged once and not at every try.
  void Problem(const std::string& problem);

  void Collect(Metrics& metrics) const;

 private:
  std::string last_problem_;
  std::map<std::string, uint64_t> submissions_ended_ = {
      {"SUCCEEDED", 0}, {"FAILED", 0}, {"CANCELLED", 0}};
  std::map<std::string, uint64_t> attempts_ended_ = {
      {"DONE", 0}, {"FAILED", 0}, {"LOST", 0}, {"STOPPED", 0}};
};

}  // namespace logmill
