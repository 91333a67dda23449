#pragma once

#include "common/rpc.h"
#include "common/thread_pool.h"
#include "worker/block_store.h"
#include "worker/shuffle_store.h"
#include "worker/task_site.h"

namespace logmill {

// Tasks read this worker's blocks, fetch from the other workers, and deliver rows to the master.
class ClusterSite final : public TaskSite {
 public:
  struct Parts {
    std::string name;
    std::string master;
    Channels& channels;
    BlockStore& blocks;
    ShuffleStore& shuffle;
    ThreadPool& pool;
  };

  explicit ClusterSite(Parts parts) : parts_(std::move(parts)) {}

  std::unique_ptr<Source> Open(const pb::Task& task, const pb::Extent& extent,
                               const std::stop_token& stop) override;
  Partitions Fetch(const pb::Task& task, const std::stop_token& stop) override;
  void Keep(const pb::Task& task, const pb::Job& job, Partitions groups) override;
  void Publish(const pb::Task& task, std::vector<RowBlocks> runs,
               const std::stop_token& stop) override;

 private:
  Partitions FetchFrom(const pb::Output& holder, const pb::ShuffleRequest& request,
                       const std::stop_token& stop);

  Parts parts_;
};

}  // namespace logmill
