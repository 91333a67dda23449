#include "master/result_store.h"

#include <set>

#include "common/ids.h"

namespace logmill {

namespace fs = std::filesystem;

ResultStore::ResultStore(Path folder) : folder_(std::move(folder)) { MakeFolders(folder_); }

void ResultStore::Open(const std::string& submission) const {
  MakeFolders(folder_ / CheckedId(submission));
  File::Open(folder_).Sync();
}

void ResultStore::Remove(const std::string& submission) const {
  std::error_code ignored;
  fs::remove_all(folder_ / CheckedId(submission), ignored);
}

void ResultStore::Trim(const pb::Submission& submission) const {
  const std::string& id = submission.status().id();
  std::set<Path> kept;
  for (int job = 0; job < submission.results_size(); ++job) {
    if (submission.status().jobs(job).state() != pb::SUCCEEDED) continue;
    for (const uint64_t attempt : submission.results(job).parts()) kept.insert(PathOf(id, attempt));
  }
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / id, ignored)) {
    if (!kept.contains(entry.path())) fs::remove(entry.path(), ignored);
  }
}

Path ResultStore::PathOf(const std::string& submission, uint64_t attempt) const {
  return folder_ / CheckedId(submission) / std::to_string(attempt);
}

}  // namespace logmill
