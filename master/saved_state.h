#pragma once

#include <optional>

#include "master/database.h"
#include "proto/status.pb.h"
#include "proto/store.pb.h"

namespace logmill {

// All that the master knows after a restart. See docs/storage.md.
class SavedState {
 public:
  // Starts a new epoch.
  explicit SavedState(const Path& data_dir);

  // Copies the state of a master, which may be running, to a new file.
  static void Backup(const Path& data_dir, const Path& file);

  [[nodiscard]] uint64_t epoch() const { return epoch_; }

  // Saving one that has ended drops its picks.
  void Save(const pb::Submission& submission);
  void Save(const std::string& submission, const pb::Pick& pick);
  std::optional<pb::Submission> FindSubmission(const std::string& id);
  std::vector<pb::Submission> Unfinished();
  std::vector<pb::Pick> PicksOf(const std::string& submission);
  std::vector<pb::Status> NewestFirst();
  std::vector<std::string> EndedBefore(int64_t unix_seconds);
  void DeleteSubmission(const std::string& id);

  // All or nothing. The blocks of `removed` are condemned.
  void ChangeFiles(const std::vector<pb::StoredFile>& removed,
                   const std::vector<pb::StoredFile>& added);
  std::vector<pb::StoredFile> Files();

  // Workers delete a stored block only if it is condemned. Not knowing a block is no reason.
  void CondemnUpload(const std::string& upload);
  bool IsCondemned(const std::string& upload, std::optional<uint32_t> block = std::nullopt);

  void Save(const pb::WorkerInfo& worker);
  void DeleteWorker(const std::string& name);
  std::vector<pb::WorkerInfo> Workers();

 private:
  void CreateOrCheckTables();
  template <typename Message>
  std::vector<Message> Select(const char* sql,
                              std::initializer_list<Database::Parameter> parameters = {});

  Database database_;
  uint64_t epoch_ = 0;
};

}  // namespace logmill
