#pragma once

#include <deque>
#include <future>
#include <map>
#include <thread>

#include "client/cluster.h"
#include "client/interrupt.h"
#include "client/output/progress.h"

namespace logmill {

// Chunks on their way into one block.
struct OpenBlock {
  // Its chunks are compressed on their way, and are no part of the input's size.
  bool packed = false;
  uint32_t number = 0;
  std::vector<ByteBuffer> chunks{};
  uint64_t size = 0;
};

// Writes blocks to the workers, for a job or for the store. A worker that fails is replaced. Unless
// the upload is kept, its blocks are removed again, also on Ctrl-C. One thread calls it.
class Upload {
 public:
  static constexpr uint64_t kGuessedSize = 128 << 20;  // Of a pipe or a compressed file.

  struct Options {
    bool for_store;
    uint32_t replicas;
    uint64_t block_size;  // 0 for one that gives every worker a share of `expected_size`.
    uint64_t expected_size;
    bool size_is_known;
  };

  Upload(Cluster& cluster, Options options);
  ~Upload();

  [[nodiscard]] const std::string& id() const { return id_.id(); }

  // Returns where the chunk will be. The block is sent, while the next fills, once it is full.
  pb::BlockSpan Add(Text chunk, OpenBlock& block);
  void Send(OpenBlock& block);

  // Waits for all blocks, and makes those for the store durable. Throws if one has no copy.
  void Finish();

  // After Finish.
  void SetHomes(pb::BlockSpan& span) const;
  void Keep() { kept_ = true; }

 private:
  using Homes = std::vector<pb::WorkerInfo>;

  struct InFlight {
    std::shared_future<void> left_here;
    std::future<void> written;
  };

  Homes Place(uint32_t replicas, const Homes& besides);
  void Write(uint32_t block, const std::vector<ByteBuffer>& chunks, Homes homes,
             std::promise<void> leaving);
  [[nodiscard]] pb::BlockSpan WholeBlock(uint32_t block) const;
  void WriteTo(const pb::WorkerInfo& worker, const pb::BlockSpan& block,
               const std::vector<ByteBuffer>& chunks);
  void Seal();

  Cluster& cluster_;
  Options options_;
  pb::UploadId id_;
  bool kept_ = false;
  OnInterrupt abandon_;
  std::atomic<uint64_t> added_ = 0;
  Progress progress_;
  uint32_t blocks_ = 0;
  // Blocks go to the same workers until they add up to `run_size_`, so that one task can read many
  // small ones.
  Homes place_;
  uint64_t run_size_ = 0;
  uint64_t placed_bytes_ = 0;

  std::mutex mutex_;
  std::map<std::string, std::string> failed_;  // Workers, and why.
  std::map<uint32_t, Homes> homes_;
  std::deque<InFlight> in_flight_;
  std::jthread renewal_;
};

// Makes `last` longer, if `next` follows it directly.
bool Extend(pb::BlockSpan& last, const pb::BlockSpan& next);

}  // namespace logmill
