#include "worker/shuffle_store.h"

#include "common/error.h"

namespace logmill {

void ShuffleStore::Keep(const std::string& submission, uint64_t attempt, const std::string& job,
                        Partitions groups) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(lately_forgotten_, submission) > 0) return;
  outputs_[{submission, attempt, job}] = std::make_shared<Partitions>(std::move(groups));
}

void ShuffleStore::ForEachPage(const pb::ShuffleRequest& request,
                               const std::function<void(uint32_t, Text)>& visit) const {
  const uint32_t end = std::min<uint32_t>(request.end_partition(), kPartitions);
  for (const uint64_t attempt : request.attempts()) {
    std::unique_lock lock(mutex_);
    const auto found = outputs_.find({request.submission(), attempt, request.job()});
    if (found == outputs_.end())
      Fail(Failure::kSystem, "the output of attempt {} is gone", attempt);
    const std::shared_ptr<const Partitions> groups = found->second;
    lock.unlock();
    for (uint32_t partition = request.first_partition(); partition < end; ++partition) {
      for (const ByteBuffer& page : (*groups)[partition].pages()) visit(partition, page.text());
    }
  }
}

void ShuffleStore::Forget(const std::string& submission) {
  constexpr size_t kRemembered = 100;
  const std::lock_guard lock(mutex_);
  std::erase_if(outputs_,
                [&](const auto& output) { return std::get<0>(output.first) == submission; });
  lately_forgotten_.push_back(submission);
  if (lately_forgotten_.size() > kRemembered) lately_forgotten_.pop_front();
}

void ShuffleStore::ForgetAll() {
  const std::lock_guard lock(mutex_);
  outputs_.clear();
}

}  // namespace logmill
