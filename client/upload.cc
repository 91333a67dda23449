#include "client/upload.h"

#include "common/chunk_file.h"
#include "common/ids.h"
#include "common/memory.h"
#include "common/thread_pool.h"

namespace logmill {
namespace {

constexpr uint64_t kSmallestBlock = 256 << 10;
constexpr uint64_t kLargestBlock = 32 << 20;
constexpr size_t kBlocksInFlight = 6;
// If all in flight shared this machine's link, they would end together, and it would then be idle
// while they go from worker to worker.
constexpr size_t kFullBlocksOnLink = 2;
constexpr std::chrono::seconds kLeaseRenewal(5);

pb::UploadId Open(bool for_store, Cluster& cluster) {
  if (for_store) {
    cluster.Workers();  // Only the first call is impatient, and the next may have to wait.
    return cluster.BeginPut();
  }
  pb::UploadId id;
  id.set_id(RandomId());
  cluster.OpenUpload(id);
  return id;
}

[[noreturn]] void FailForLackOfWorkers(bool for_store, const pb::WorkerList& known) {
  const auto any_alive = [&](auto test) {
    return std::ranges::any_of(known.workers(),
                               [&](const auto& worker) { return worker.alive() && test(worker); });
  };
  if (!any_alive([](const auto& /*worker*/) { return true; }))
    Fail(Failure::kBadInput, "the cluster has no live workers; see: logmill workers");
  Fail(Failure::kBadInput, "no worker can take the data, since {}{}",
       any_alive([](const auto& worker) { return !worker.copy_id().empty(); })
           ? "their disks are full or they are stopping\n  free some space there"
           : "all run with --no-store\n  start a worker without --no-store",
       for_store ? ""
                 : "; or to count a local file on this machine, leave out --master and unset "
                   "LOGMILL_MASTER; or read the workers' own logs as workers:/PATH");
}

}  // namespace

Upload::Upload(Cluster& cluster, Options options)
    : cluster_(cluster),
      options_(options),
      id_(Open(options.for_store, cluster)),
      abandon_([this] { cluster_.AbandonUpload(id_); }),
      progress_([this, pace = Pace()]() mutable {
        return added_ == 0 ? ""
                           : "uploading  " +
                                 pace.Describe(
                                     added_, options_.size_is_known ? options_.expected_size : 0) +
                                 "\n";
      }) {
  const auto takers = std::ranges::count_if(cluster.Workers().workers(), [](const auto& worker) {
    return worker.alive() && worker.takes_blocks();
  });
  const uint64_t share = options.expected_size / std::max<uint64_t>(takers, 1) * 9 / 10;
  if (options.block_size == 0)
    options_.block_size = std::clamp(share, kSmallestBlock, kLargestBlock);
  run_size_ = options_.block_size;
  // Blocks wait in memory, so that one can go to another worker if the first fails.
  options_.block_size = std::min(
      options_.block_size, std::max(MemoryLimit() / 4 / (kBlocksInFlight + 2), kSmallestBlock));
  // A pipe may be silent for longer than the lease.
  renewal_ = std::jthread([this](const std::stop_token& stop) {
    while (Pause(kLeaseRenewal, stop)) cluster_.RenewUpload(id_);
  });
}

Upload::~Upload() {
  renewal_ = {};
  in_flight_.clear();
  if (!kept_) cluster_.AbandonUpload(id_);
}

pb::BlockSpan Upload::Add(Text chunk, OpenBlock& block) {
  if (block.chunks.empty()) block.number = blocks_++;
  pb::BlockSpan span;
  span.set_upload(id());
  span.set_block(block.number);
  span.set_first(static_cast<uint32_t>(block.chunks.size()));
  span.set_count(1);
  span.set_bytes(chunk.size());
  span.set_packed(block.packed);
  block.chunks.emplace_back(chunk);
  block.size += chunk.size();
  if (!block.packed) added_ += chunk.size();
  if (block.size >= options_.block_size) Send(block);
  return span;
}

void Upload::Send(OpenBlock& block) {
  if (block.chunks.empty()) return;
  if (in_flight_.size() == kBlocksInFlight) {
    std::future<void> oldest = std::move(in_flight_.front().written);
    in_flight_.pop_front();
    oldest.get();
  }
  if (placed_bytes_ == 0) place_ = Place(options_.replicas, {});
  placed_bytes_ = placed_bytes_ + block.size >= run_size_ ? 0 : placed_bytes_ + block.size;
  std::shared_future<void> turn;
  if (block.size >= options_.block_size && in_flight_.size() >= kFullBlocksOnLink)
    turn = in_flight_[in_flight_.size() - kFullBlocksOnLink].left_here;
  const auto send = [this, turn, homes = place_](OpenBlock full, std::promise<void> leaving) {
    if (full.packed) {
      for (ByteBuffer& chunk : full.chunks) chunk = Pack(chunk.text());
    }
    if (turn.valid()) turn.wait();
    Write(full.number, full.chunks, homes, std::move(leaving));
  };
  std::promise<void> leaving;
  in_flight_.push_back(
      {leaving.get_future(),
       std::async(std::launch::async, send, std::exchange(block, {.packed = block.packed}),
                  std::move(leaving))});
}

Upload::Homes Upload::Place(uint32_t replicas, const Homes& besides) {
  pb::PlaceRequest request;
  request.set_replicas(replicas);
  for (const pb::WorkerInfo& worker : besides) request.add_except(worker.name());
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [name, problem] : failed_) request.add_except(name);
  }
  const pb::WorkerList chosen = cluster_.PlaceBlock(request);
  return {chosen.workers().begin(), chosen.workers().end()};
}

pb::BlockSpan Upload::WholeBlock(uint32_t block) const {
  pb::BlockSpan whole;
  whole.set_upload(id());
  whole.set_block(block);
  if (const auto homes = homes_.find(block); homes != homes_.end()) {
    for (const pb::WorkerInfo& worker : homes->second) whole.add_addresses(worker.address());
  }
  return whole;
}

// A block crosses this machine's link once. Its further copies go from worker to worker.
void Upload::WriteTo(const pb::WorkerInfo& worker, const pb::BlockSpan& block,
                     const std::vector<ByteBuffer>& chunks) {
  try {
    if (!block.addresses().empty()) return cluster_.CopyBlock(worker, block);
  } catch (const Error&) {  // It may be the other worker that has failed.
  }
  cluster_.WriteBlock(worker, id(), block.block(), chunks);
}

// Dropping `leaving` is what tells those who wait, so an error does too.
void Upload::Write(uint32_t block, const std::vector<ByteBuffer>& chunks, Homes homes,
                   std::promise<void> leaving) {
  std::unique_lock lock(mutex_);
  for (size_t next = 0; next < homes.size(); ++next) {
    const pb::WorkerInfo worker = homes[next];
    const bool known_to_fail = failed_.contains(worker.name());
    const pb::BlockSpan written_so_far = WholeBlock(block);
    lock.unlock();
    std::string problem;
    try {
      if (!known_to_fail) WriteTo(worker, written_so_far, chunks);
    } catch (const Error& error) {
      problem = error.what();
    }
    const bool written = !known_to_fail && problem.empty();
    if (written) {
      leaving = {};
    } else {
      std::ranges::copy(Place(1, homes), std::back_inserter(homes));
    }
    lock.lock();
    written ? homes_[block].push_back(worker)
            : static_cast<void>(failed_.emplace(worker.name(), problem));
  }
  if (homes_.contains(block)) return;
  if (failed_.empty()) FailForLackOfWorkers(options_.for_store, cluster_.Workers());
  Fail(Failure::kUnavailable, "no worker took the data: {}", failed_.begin()->second);
}

void Upload::Finish() {
  for (InFlight& block : std::exchange(in_flight_, {})) block.written.get();
  if (options_.for_store) Seal();
}

void Upload::Seal() {
  std::map<std::string, std::pair<pb::WorkerInfo, pb::Seal>> seals;
  for (const auto& [block, homes] : homes_) {
    for (const pb::WorkerInfo& worker : homes) {
      auto& [info, seal] = seals[worker.name()];
      info = worker;
      seal.set_upload(id());
      seal.add_blocks(block);
    }
  }
  std::map<std::string, std::future<void>> sealing;
  for (const auto& [name, seal] : seals) {
    sealing[name] = std::async(
        std::launch::async, [this, &seal = seal] { cluster_.SealBlocks(seal.first, seal.second); });
  }
  for (auto& [name, sealed] : sealing) {
    try {
      sealed.get();
    } catch (const Error&) {
      // The master will copy what is left to strength.
      for (auto& [block, homes] : homes_) {
        std::erase_if(homes, [&failed = name](const pb::WorkerInfo& worker) {
          return worker.name() == failed;
        });
        if (homes.empty()) throw;
      }
    }
  }
}

void Upload::SetHomes(pb::BlockSpan& span) const {
  for (const pb::WorkerInfo& worker : homes_.at(span.block())) span.add_homes(worker.name());
}

bool Extend(pb::BlockSpan& last, const pb::BlockSpan& next) {
  if (last.block() != next.block() || last.first() + last.count() != next.first()) return false;
  last.set_count(last.count() + next.count());
  last.set_bytes(last.bytes() + next.bytes());
  return true;
}

}  // namespace logmill
