#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "common/recent_ids.h"
#include "proto/worker.pb.h"
#include "worker/kept_output.h"

namespace logmill {

// The partial results that this worker's tasks have made, until their submission ends.
// Any thread may call it.
class ShuffleStore {
 public:
  void Keep(const std::string& submission, uint64_t attempt, const std::string& job,
            Partitions groups);

  [[nodiscard]] bool Has(const pb::ShuffleRequest& request) const;

  // Calls `visit(partition, page)`. Throws if any of the outputs is not here.
  void ForEachPage(const pb::ShuffleRequest& request,
                   const std::function<void(uint32_t, Text)>& visit) const;

  void Forget(const std::string& submission);
  [[nodiscard]] std::set<std::string> Submissions() const;

 private:
  using Key = std::tuple<std::string, uint64_t, std::string>;

  mutable std::mutex mutex_;
  std::map<Key, std::shared_ptr<const KeptOutput>> outputs_;
  RecentIds forgotten_;
};

}  // namespace logmill
