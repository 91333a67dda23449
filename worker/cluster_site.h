#pragma once

#include "common/rpc.h"
#include "common/thread_pool.h"
#include "worker/block_store.h"
#include "worker/master_link.h"
#include "worker/own_logs.h"
#include "worker/shuffle_store.h"
#include "worker/task_site.h"

namespace logmill {

// Tasks read blocks and this host's logs, fetch from the other workers, and deliver rows to the
// master.
class ClusterSite final : public TaskSite {
 public:
  struct Parts {
    std::string name;
    const MasterLink& master;
    Channels& channels;
    BlockStore& blocks;
    const OwnLogs& logs;
    ShuffleStore& shuffle;
    ThreadPool& pool;
  };

  explicit ClusterSite(Parts parts) : parts_(std::move(parts)) {}

  std::unique_ptr<Source> Open(const pb::Task& task, const pb::Extent& extent,
                               const std::stop_token& stop) override;
  Partitions Fetch(const pb::Task& task, const std::stop_token& stop) override;
  void Keep(const pb::Task& task, const pb::Job& job, Partitions groups) override;
  void Publish(const pb::Task& task, std::vector<StoredRun> runs,
               const std::stop_token& stop) override;

 private:
  void ReadSpan(const pb::BlockSpan& span, const std::string& file, const std::stop_token& stop,
                ByteBuffer& into);
  Partitions FetchFrom(const pb::Output& holder, const pb::ShuffleRequest& request,
                       const std::stop_token& stop);

  Parts parts_;
};

}  // namespace logmill
