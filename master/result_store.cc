#include "master/result_store.h"

#include "common/decimal.h"
#include "common/ids.h"
#include "common/memory.h"
#include "common/text.h"

namespace logmill {

namespace fs = std::filesystem;

ResultStore::ResultStore(Path folder, uint64_t disk_reserve)
    : folder_(std::move(folder)), disk_reserve_(disk_reserve) {
  MakeFolders(folder_);
}

void ResultStore::CheckRoom(uint64_t size) const {
  if (DiskHasRoom(folder_, size, disk_reserve_)) return;
  Fail(Failure::kBadInput,
       "the master's disk is too full: {} has {} free, too little to add to and still leave "
       "{} (its --reserve)\n"
       "  free some of that disk, or remove results with: logmill jobs rm ID",
       Printable(folder_.parent_path().native()), SizeText(fs::space(folder_).available),
       SizeText(disk_reserve_));
}

void ResultStore::Open(const std::string& submission) const {
  if (fs::exists(folder_ / CheckedId(submission))) return;
  MakeFolders(folder_ / submission);
  File::Open(folder_).Sync();
}

void ResultStore::Remove(const std::string& submission) const {
  std::error_code ignored;
  fs::remove_all(folder_ / CheckedId(submission), ignored);
}

std::set<Path> ResultStore::PartsToKeep(const pb::Submission& submission) const {
  std::set<Path> kept;
  for (int job = 0; job < submission.results_size(); ++job) {
    if (submission.status().jobs(job).state() != pb::SUCCEEDED ||
        submission.plan().jobs(job).is_scratch())
      continue;
    for (const uint64_t attempt : submission.results(job).parts())
      kept.insert(PathOf(submission.status().id(), attempt));
  }
  return kept;
}

void ResultStore::Trim(const pb::Submission& submission) const {
  const std::string& id = submission.status().id();
  const std::set<Path> kept = PartsToKeep(submission);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / id, ignored)) {
    if (!kept.contains(entry.path())) fs::remove(entry.path(), ignored);
  }
}

Path ResultStore::PathOf(const std::string& submission, uint64_t attempt) const {
  return folder_ / CheckedId(submission) / std::to_string(attempt);
}

// Each file and the folder take whole blocks of the disk.
uint64_t ResultStore::SizeOf(const pb::Submission& submission) const {
  constexpr uint64_t kBlock = 4096;
  uint64_t size = kBlock;
  std::error_code missing;
  for (const Path& part : PartsToKeep(submission)) {
    const uint64_t bytes = fs::file_size(part, missing);
    if (!missing) size += (bytes + kBlock - 1) / kBlock * kBlock;
  }
  return size;
}

std::shared_ptr<void> ResultStore::Read(const std::string& submission) {
  const std::lock_guard lock(mutex_);
  ForgetIdleReaders();
  Readers& readers = readers_[submission];
  ++readers.count;
  return {&readers, [this](Readers* left) {
            const std::lock_guard leaving(mutex_);
            *left = {left->count - 1, std::chrono::steady_clock::now()};
          }};
}

bool ResultStore::IsBeingRead(const std::string& submission) {
  const std::lock_guard lock(mutex_);
  ForgetIdleReaders();
  return readers_.contains(submission);
}

// A client reads a result once for each output, and draws its charts in between.
void ResultStore::ForgetIdleReaders() {
  const auto long_ago = std::chrono::steady_clock::now() - std::chrono::seconds(3);
  std::erase_if(readers_, [&](const auto& entry) {
    return entry.second.count == 0 && entry.second.last_left < long_ago;
  });
}

}  // namespace logmill
