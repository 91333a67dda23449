#include "worker/block_keeper.h"

#include "common/text.h"
#include "worker/block_reader.h"

namespace logmill {

void CopyInto(BlockStore& blocks, Channels& channels, const pb::BlockSpan& from, bool sealed,
              const std::stop_token& stop) {
  const std::string name = fmt::format("block {}/{}", from.upload(), from.block());
  blocks.Write(
      BlockIdOf(from.upload(), from.block()), sealed,
      [&](const BlockStore::AddChunk& add) { FetchSpan(channels, from, name, stop, add); });
}

BlockKeeper::BlockKeeper(std::string worker, BlockStore& blocks, Channels& channels,
                         const MasterLink& master)
    : worker_(std::move(worker)),
      blocks_(blocks),
      channels_(channels),
      master_(master),
      chore_thread_([this](const std::stop_token& stop) { DoChores(stop); }),
      delete_thread_([this](const std::stop_token& stop) { blocks_.DeleteDropped(stop); }),
      scrub_thread_([this](const std::stop_token& stop) { Scrub(stop); }) {}

void BlockKeeper::Queue(Chore chore) {
  const std::lock_guard lock(mutex_);
  chores_.push_back(std::move(chore));
  queued_.notify_one();
}

void BlockKeeper::DoChores(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    queued_.wait_for(lock, stop, std::chrono::seconds(1), [this] { return !chores_.empty(); });
    const std::deque<Chore> chores = std::exchange(chores_, {});
    lock.unlock();

    std::vector<pb::BlockId> lost;
    for (const Chore& chore : chores) {
      if (const auto* block = std::get_if<pb::BlockId>(&chore)) lost.push_back(*block);
    }
    Report(lost, /*held=*/false, stop);
    // Where one block has gone, others may have too.
    if (!lost.empty() || !blocks_.HasFolder()) ReportMissing(stop);
    for (const Chore& chore : chores) {
      if (const auto* from = std::get_if<pb::BlockSpan>(&chore))
        Report({BlockIdOf(from->upload(), from->block())}, TryCopy(*from, stop), stop);
    }
  }
}

void BlockKeeper::ReportMissing(const std::stop_token& stop) {
  try {
    const std::vector<pb::BlockId> missing = blocks_.ForgetMissing();
    if (!missing.empty()) spdlog::warn("{} vanished", Plural(missing.size(), "stored block"));
    Report(missing, /*held=*/false, stop);
  } catch (const Error& error) {
    spdlog::error("{}", error.what());
  }
}

void BlockKeeper::Report(const std::vector<pb::BlockId>& blocks, bool held,
                         const std::stop_token& stop) {
  pb::BlockNews news;
  news.set_worker(worker_);
  news.mutable_blocks()->Add(blocks.begin(), blocks.end());
  news.set_held(held);
  if (!blocks.empty()) master_.Ask(&MasterLink::Stub::ReportBlock, news, kCallDeadline, stop);
}

bool BlockKeeper::TryCopy(const pb::BlockSpan& from, const std::stop_token& stop) {
  try {
    CopyInto(blocks_, channels_, from, /*sealed=*/true, stop);
    return true;
  } catch (const std::exception& error) {
    spdlog::warn("cannot copy: {}", error.what());
    return false;
  }
}

void BlockKeeper::Scrub(const std::stop_token& stop) {
  // With chunks of 256 KiB, this keeps it under 32 MiB a second.
  constexpr std::chrono::milliseconds kBetweenChunks(8);
  ByteBuffer buffer;
  for (std::chrono::milliseconds rest = std::chrono::seconds(1); Pause(rest, stop);
       rest = std::chrono::hours(24)) {
    for (const pb::BlockId& block : blocks_.Sealed()) {
      try {
        blocks_.Read(block, 0, 0, buffer, [&] { Pause(kBetweenChunks, stop); });
      } catch (const Error&) {  // The store has set it aside, and called ReportLoss.
      }
      if (stop.stop_requested()) return;
    }
  }
}

}  // namespace logmill
