#pragma once

#include "common/recent_ids.h"
#include "master/catalog_leader.h"
#include "master/replicas.h"

namespace logmill {

// The master's side of the store: files, uploads on their way in, and where blocks are. It has no
// I/O and no clock. proto/master.proto says what the requests mean.
class FileStore {
 public:
  FileStore(CatalogLeader& leader, Roster& roster) : leader_(leader), roster_(roster) {}

  // An upload lasts as long as its client renews it, or if it is pinned, until it is dropped.
  void OpenUpload(const std::string& upload, Instant now);
  void PinUpload(const std::string& upload) { leases_[upload].reset(); }
  void AbandonUpload(const std::string& upload);
  void DropUpload(const std::string& upload);
  pb::WorkerList Place(const pb::PlaceRequest& request);

  // These three need CatalogLeader::CanChange, and may be acknowledged once they are durable.
  std::string BeginPut(Instant now);
  void Commit(const pb::FileCommit& commit);
  void Remove(const pb::FileList& files);

  // Each span's homes are the live workers that hold it now.
  [[nodiscard]] std::vector<pb::StoredFile> List(const std::string& path) const;

  // Adds the addresses that may have the block, the likeliest first.
  void Locate(pb::BlockSpan& span) const;

  void Welcome(const pb::Registration& registration, Instant now);
  void Note(const pb::BlockNews& news);
  [[nodiscard]] Replicas& replicas() { return replicas_; }

  // Call it after each CatalogLeader::Advance. It has the workers delete the blocks of files whose
  // removal has become durable.
  void CatchUp(Instant now);

  void Tick(Instant now, bool may_mend);

 private:
  [[nodiscard]] const Catalog& catalog() const { return leader_.catalog(); }
  void Change(const pb::CatalogChange& change);
  void Want(const pb::StoredFile& file, uint32_t copies);
  void NoteBlock(const std::string& worker, const pb::BlockId& block, bool held);
  void DropBlock(const Replicas::Copy& copy);
  void Mend(Instant now);

  CatalogLeader& leader_;
  Roster& roster_;
  std::optional<uint64_t> term_;  // Of the catalog that `replicas_` was last made to fit.
  Replicas replicas_;
  std::map<std::string, std::optional<Instant>> leases_;  // When each upload expires, if ever.
  std::set<std::string> may_have_garbage_;                // Uploads.
  RecentIds committed_;
  size_t placed_ = 0;
};

}  // namespace logmill
