#include "worker/shuffle_store.h"

#include "common/error.h"

namespace logmill {

void ShuffleStore::Keep(const std::string& submission, uint64_t attempt, const std::string& job,
                        Partitions groups) {
  auto output = std::make_shared<KeptOutput>(std::move(groups));
  const std::lock_guard lock(mutex_);
  if (!forgotten_.Has(submission)) outputs_[{submission, attempt, job}] = std::move(output);
}

bool ShuffleStore::Has(const pb::ShuffleRequest& request) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(request.attempts(), [&](uint64_t attempt) {
    return outputs_.contains({request.submission(), attempt, request.job()});
  });
}

void ShuffleStore::ForEachPage(const pb::ShuffleRequest& request,
                               const std::function<void(uint32_t, Text)>& visit) const {
  for (const uint64_t attempt : request.attempts()) {
    std::unique_lock lock(mutex_);
    const auto found = outputs_.find({request.submission(), attempt, request.job()});
    if (found == outputs_.end())
      Fail(Failure::kSystem, "the output of attempt {} is gone", attempt);
    const std::shared_ptr<const KeptOutput> output = found->second;
    lock.unlock();
    output->ForEachPage(request.first_partition(), request.end_partition(), visit);
  }
}

void ShuffleStore::Forget(const std::string& submission) {
  const std::lock_guard lock(mutex_);
  std::erase_if(outputs_,
                [&](const auto& output) { return std::get<0>(output.first) == submission; });
  forgotten_.Add(submission);
}

std::set<std::string> ShuffleStore::Submissions() const {
  const std::lock_guard lock(mutex_);
  std::set<std::string> submissions;
  for (const auto& [key, groups] : outputs_) submissions.insert(std::get<0>(key));
  return submissions;
}

}  // namespace logmill
