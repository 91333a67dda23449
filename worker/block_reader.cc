#include "worker/block_reader.h"

#include <fmt/format.h>

#include "common/checksum.h"
#include "common/text.h"
#include "common/thread_pool.h"
#include "proto/worker.grpc.pb.h"

namespace logmill {
namespace {

class SpanStream final : public RefilledStream {
 public:
  SpanStream(std::vector<pb::BlockSpan> spans, SpanFetcher fetch)
      : spans_(std::move(spans)), fetch_(std::move(fetch)) {}

 private:
  void Refill(ByteBuffer& lot, size_t /*size*/) override {
    while (lot.size() == 0 && next_ < spans_.size()) FetchMore(lot);
  }

  // One chunk at first, which is all that a probe needs.
  void FetchMore(ByteBuffer& lot) {
    constexpr uint32_t kMostAtOnce = 16;
    pb::BlockSpan& rest = spans_[next_];
    pb::BlockSpan some = rest;
    some.set_count(
        std::min(rest.count(), std::exchange(at_once_, std::min(2 * at_once_, kMostAtOnce))));
    rest.set_first(rest.first() + some.count());
    rest.set_count(rest.count() - some.count());
    if (rest.count() == 0) ++next_;

    if (some.count() > 0) fetch_(some, lot);
  }

  std::vector<pb::BlockSpan> spans_;
  SpanFetcher fetch_;
  size_t next_ = 0;
  uint32_t at_once_ = 1;
};

// Takes the chunks that it gets off the front of `rest`.
grpc::Status FetchFrom(const Peer& holder, pb::BlockSpan& rest, const std::stop_token& stop,
                       const std::function<void(Text, uint64_t)>& visit) {
  DataCall call(holder, stop);
  const bool counted = rest.count() > 0;
  const auto reader = pb::Worker::Stub(call.channel()).ReadBlock(&call, rest);
  for (pb::BlockChunk chunk; reader->Read(&chunk);) {
    if (Checksum(chunk.bytes()) != chunk.checksum())
      return {grpc::ABORTED, "a block arrived damaged"};
    visit(chunk.bytes(), chunk.checksum());
    rest.set_first(rest.first() + 1);
    if (counted) rest.set_count(rest.count() - 1);
  }
  const grpc::Status status = reader->Finish();
  return counted && rest.count() == 0 ? grpc::Status::OK : status;
}

}  // namespace

void FetchSpan(Channels& channels, const pb::BlockSpan& span, Text file,
               const std::stop_token& stop, const std::function<void(Text, uint64_t)>& visit) {
  // Long enough for a worker to restart. After that the task is tried elsewhere.
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  pb::BlockSpan rest = span;
  while (true) {
    std::vector<std::string> problems;
    Failure kind = Failure::kBadInput;
    for (const std::string& address :
         channels.LikeliestFirst({span.addresses().begin(), span.addresses().end()})) {
      const Peer holder(channels, Role::kWorker, address);
      const grpc::Status status = FetchFrom(holder, rest, stop, visit);
      if (status.ok()) return;
      FailIfStopped(stop);
      const Error error = holder.ErrorOf(status);
      problems.emplace_back(error.what());
      if (error.kind() != Failure::kUnavailable) continue;
      channels.Suspect(address);
      kind = Failure::kUnavailable;
    }
    if (kind == Failure::kBadInput || std::chrono::steady_clock::now() >= give_up) {
      Fail(kind, "{}: every copy of a part of it is lost or out of reach{}{}", Printable(file),
           problems.empty() ? "" : "\n  ", fmt::join(problems, "\n  "));
    }
    Pause(std::chrono::milliseconds(100), stop);
  }
}

std::unique_ptr<ByteStream> StreamOf(std::vector<pb::BlockSpan> spans, SpanFetcher fetch) {
  return std::make_unique<SpanStream>(std::move(spans), std::move(fetch));
}

}  // namespace logmill
