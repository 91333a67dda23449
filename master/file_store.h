#pragma once

#include "master/catalog.h"
#include "master/replicas.h"
#include "master/saved_state.h"

namespace logmill {

// The master's side of the store: files, uploads on their way in, and where blocks are.
// It runs on the strand. proto/master.proto says what the requests mean.
class FileStore {
 public:
  FileStore(SavedState& state, Roster& roster);

  // An upload lasts as long as its client renews it, or if it is pinned, until it is dropped.
  void OpenUpload(const pb::UploadId& upload, Instant now);
  void PinUpload(const std::string& upload) { uploads_[upload].expires.reset(); }
  void AbandonUpload(const std::string& upload);
  void DropUpload(const std::string& upload);

  pb::WorkerList Place(const pb::PlaceRequest& request);
  void Commit(const pb::FileCommit& commit);
  void Remove(const pb::FileList& files);

  // Each span's homes are the live workers that hold it now.
  [[nodiscard]] std::vector<pb::StoredFile> List(const std::string& path) const;

  // Adds the addresses that may have the block, the likeliest first.
  void Locate(pb::BlockSpan& span) const;

  void Welcome(const pb::Registration& registration, Instant now);
  void Note(const pb::BlockNews& news);
  [[nodiscard]] Replicas& replicas() { return replicas_; }

  void Tick(Instant now, bool may_mend);

 private:
  struct Upload {
    std::optional<Instant> expires;
    bool for_store = false;
  };

  void Add(const pb::StoredFile& file);
  void Change(const std::vector<pb::StoredFile>& removed, const std::vector<pb::StoredFile>& added);
  void DropBlock(const std::string& worker, const BlockKey& block);

  SavedState& state_;
  Roster& roster_;
  Catalog catalog_;
  Replicas replicas_;
  std::map<std::string, Upload> uploads_;
  size_t placed_ = 0;
};

}  // namespace logmill
