#pragma once

#include <condition_variable>
#include <deque>
#include <thread>
#include <variant>

#include "worker/block_store.h"
#include "worker/master_link.h"

namespace logmill {

// Writes a whole block from another worker's copy.
void CopyInto(BlockStore& blocks, Channels& channels, const pb::BlockSpan& from, bool sealed,
              const std::stop_token& stop);

// Looks after the stored blocks in the background: it makes the copies that the master orders,
// deletes the files of dropped blocks, reads every block once a day to find corrupt ones, and tells
// the master what was gained and lost.
class BlockKeeper {
 public:
  BlockKeeper(std::string worker, BlockStore& blocks, Channels& channels, const MasterLink& master);

  // Both return at once.
  void Copy(const pb::BlockSpan& from) { Queue(from); }
  void ReportLoss(const pb::BlockId& block) { Queue(block); }

 private:
  using Chore = std::variant<pb::BlockSpan, pb::BlockId>;

  void Queue(Chore chore);
  void DoChores(const std::stop_token& stop);
  void ReportMissing(const std::stop_token& stop);
  void Report(const std::vector<pb::BlockId>& blocks, bool held, const std::stop_token& stop);
  bool TryCopy(const pb::BlockSpan& from, const std::stop_token& stop);
  void Scrub(const std::stop_token& stop);

  const std::string worker_;
  BlockStore& blocks_;
  Channels& channels_;
  const MasterLink& master_;
  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::deque<Chore> chores_;
  std::jthread chore_thread_;
  std::jthread delete_thread_;
  std::jthread scrub_thread_;
};

}  // namespace logmill
