#pragma once

#include <optional>

#include "master/database.h"
#include "proto/status.pb.h"

namespace logmill {

// The submissions that the master has taken, kept across restarts. See docs/storage.md.
class History {
 public:
  // Starts a new epoch. What was running in the last one is marked as failed.
  explicit History(const Path& file);

  [[nodiscard]] uint64_t epoch() const { return epoch_; }

  void Save(const pb::Submission& submission);
  std::optional<pb::Submission> Find(const std::string& id);
  std::vector<pb::Status> NewestFirst();

  // Removes those that ended before this time, and returns their ids.
  std::vector<std::string> Expire(int64_t unix_seconds);

 private:
  void CreateOrCheckTables();
  void FailUnfinished();
  template <typename Message>
  Message Parse(const std::string& bytes) const;

  Database database_;
  uint64_t epoch_;
};

}  // namespace logmill
