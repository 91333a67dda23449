#pragma once

#include <optional>

#include "master/result_store.h"
#include "proto/master.pb.h"
#include "store/database.h"

namespace logmill {

// All that the master knows after a restart. See docs/storage.md.
class SavedState {
 public:
  struct Ended {
    std::string id;
    int64_t at;  // Unix seconds.
    bool has_result;
  };

  // Starts a new epoch. The results that ended before `expiry` go first, since the disk may be
  // full.
  SavedState(const Path& data_dir, const ResultStore& results, int64_t expiry);

  // Copies the state of a master, which may be running, to a new file.
  static void Backup(const Path& data_dir, const Path& file);

  [[nodiscard]] uint64_t epoch() const { return epoch_; }
  // Whether a master last led the store with this very folder, and not with a copy of it.
  [[nodiscard]] bool led_before() const { return led_before_; }

  // Saving one that has ended drops its picks, and the rows that nobody can ask for.
  void Save(const pb::Submission& submission);
  void Save(const std::string& submission, const pb::Pick& pick);
  std::optional<pb::Submission> FindSubmission(const std::string& id);
  std::vector<pb::Submission> Unfinished();
  std::vector<pb::Pick> PicksOf(const std::string& submission);
  pb::SubmissionList NewestFirst(const pb::SubmissionRange& range);
  std::vector<Ended> FirstToEnd(int64_t count);
  // Removes an ended submission's results too.
  void DeleteSubmission(const std::string& id);
  // What the ended submissions and their results take on the disk.
  [[nodiscard]] uint64_t bytes_of_results() const { return bytes_of_results_; }

  void Save(const pb::CatalogChange& change);
  pb::CatalogChange WholeCatalog();

  void RefillBallast() const { database_.RefillBallast(); }

 private:
  void CreateVersion1();
  void UpgradeToVersion2();
  void BeginEpoch(const Path& data_dir);

  Database database_;
  const ResultStore& results_;
  uint64_t epoch_ = 0;
  std::string folder_mark_;
  bool led_before_ = false;
  uint64_t submissions_ = 0;
  uint64_t bytes_of_results_ = 0;
};

}  // namespace logmill
