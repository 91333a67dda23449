#include "client/submit.h"

#include <future>

#include "client/interrupt.h"
#include "client/job_file.h"

namespace logmill {
namespace {

constexpr uint64_t kSmallestBlock = kDefaultPieceSize;
constexpr uint64_t kLargestBlock = 32 << 20;
constexpr size_t kBlocksInFlight = 3;
constexpr std::chrono::seconds kLeaseRenewal(10);

// Small enough that every worker gets one.
uint64_t BlockSize(const pb::Plan& plan, uint32_t workers) {
  if (plan.split_size() > 0) return plan.split_size();
  uint64_t total = 0;
  for (const pb::InputFile& file : plan.files())
    total += file.has_size() ? file.size() : kLargestBlock;
  return std::clamp(total / std::max(workers, 1U) * 9 / 10, kSmallestBlock, kLargestBlock);
}

// Packs the pieces of files into blocks, and sends each while the next is being read.
class BlockPacker {
 public:
  BlockPacker(Cluster& cluster, std::string upload, uint64_t block_size)
      : cluster_(cluster), upload_(std::move(upload)), block_size_(block_size) {}

  // Replaces the scan's local extents with those in blocks.
  void Upload(pb::Scan& scan, InputFiles& files) {
    pb::Scan local;
    local.mutable_extents()->Swap(scan.mutable_extents());
    for (const pb::Extent& whole : local.extents()) {
      const std::unique_ptr<Source> source = files[whole.file()]->Open(whole.local());
      Piece piece;
      format_.reset();
      for (size_t index = 0;
           index < source->PieceCount().value_or(SIZE_MAX) && source->Read(index, piece); ++index) {
        if (!piece.text.empty()) Add(piece, whole, scan);
      }
    }
    Send();
  }

  void Finish() {
    for (std::future<void>& sending : in_flight_) sending.get();
  }

 private:
  void Add(const Piece& piece, const pb::Extent& whole, pb::Scan& scan) {
    if (std::exchange(format_, piece.format) != piece.format || chunks_.empty()) {
      pb::Extent& extent = *scan.add_extents() = whole;
      *extent.mutable_format() = *piece.format;
      extent.mutable_chunks()->set_upload(upload_);
      extent.mutable_chunks()->set_block(block_);
      extent.mutable_chunks()->set_first(static_cast<uint32_t>(chunks_.size()));
    }
    pb::Extent::Chunks& chunks = *scan.mutable_extents()->rbegin()->mutable_chunks();
    chunks.set_count(chunks.count() + 1);
    chunks_.emplace_back(piece.text);
    if ((size_ += piece.text.size()) >= block_size_) Send();
  }

  void Send() {
    if (chunks_.empty()) return;
    if (in_flight_.size() == kBlocksInFlight) {
      in_flight_.front().get();
      in_flight_.pop_front();
    }
    in_flight_.push_back(
        std::async(std::launch::async,
                   [this, block = block_++, chunks = std::exchange(chunks_, {})]() mutable {
                     cluster_.WriteBlock(upload_, block, std::exchange(chunks, {}));
                   }));
    size_ = 0;
  }

  Cluster& cluster_;
  std::string upload_;
  uint64_t block_size_;
  uint32_t block_ = 0;
  std::vector<ByteBuffer> chunks_;
  uint64_t size_ = 0;
  std::shared_ptr<const pb::Format> format_;
  std::deque<std::future<void>> in_flight_;
};

void UploadFiles(LocalPlan& local, const std::string& id, uint32_t workers, Cluster& cluster) {
  // A pipe may be silent for longer than the lease.
  const std::jthread renewal([&](const std::stop_token& stop) {
    try {
      while (Pause(kLeaseRenewal, stop)) cluster.OpenUpload(id);
    } catch (const Error&) {  // The upload itself will meet the same error.
    }
  });
  BlockPacker packer(cluster, id, BlockSize(local.plan, workers));
  for (pb::Scan& scan : *local.plan.mutable_scans()) packer.Upload(scan, local.files);
  packer.Finish();
}

}  // namespace

void UploadAndSubmit(LocalPlan local, const std::string& command, const std::string& id,
                     Cluster& cluster) {
  const uint32_t workers = cluster.OpenUpload(id).workers();
  const OnInterrupt abandon([&] { cluster.AbandonUpload(id); });
  try {
    UploadFiles(local, id, workers, cluster);
    pb::SubmitRequest request;
    request.set_upload(id);
    request.set_command(command);
    *request.mutable_plan() = std::move(local.plan);
    // `logmill result` may be run from another folder.
    for (pb::Job& job : *request.mutable_plan()->mutable_jobs()) {
      ChangePaths(*job.mutable_options(), false,
                  [](const Path& path) { return std::filesystem::absolute(path); });
    }
    cluster.Submit(request);
  } catch (const Error&) {
    cluster.AbandonUpload(id);
    throw;
  }
}

}  // namespace logmill
