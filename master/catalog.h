#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "proto/master.pb.h"

namespace logmill {

// All that is known of the store: its files by path, the puts that are under way, and the workers.
// A folder exists as long as some file is below it.
class Catalog {
 public:
  // A worker sends its copy in one message, so a catalog must stay well below the size of that.
  static constexpr size_t kLargest = 192 << 20;

  Catalog() = default;
  explicit Catalog(const pb::CatalogChange& whole) { Apply(whole); }

  // Throws unless `whole`, which came from a worker, is a catalog that a master could have made.
  static Catalog Checked(const pb::CatalogChange& whole);

  void Apply(const pb::CatalogChange& change);
  [[nodiscard]] pb::CatalogChange Whole() const;

  // The change that opens the next put of this origin.
  [[nodiscard]] pb::CatalogChange Opening(const std::string& origin) const;

  // The change that adds the files of an open put, and removes those that they replace. Throws if a
  // path is not free.
  [[nodiscard]] pb::CatalogChange Committing(const pb::FileCommit& commit) const;

  // The file at `path`, or all below it, in order.
  [[nodiscard]] std::vector<pb::StoredFile> List(const std::string& path) const;
  [[nodiscard]] const pb::StoredFile* Find(const std::string& path) const;

  [[nodiscard]] bool HasFilesOf(const std::string& upload) const {
    return files_by_upload_.contains(upload);
  }
  // Whether this catalog saw the put begin and end. A block of such a put that no file has is
  // garbage. Not knowing a put is never a reason to delete its blocks.
  [[nodiscard]] bool HasClosed(const std::string& upload) const {
    return Knows(upload) && !open_puts_.contains(upload);
  }

  [[nodiscard]] bool IsNewerThan(const Catalog& other) const;

  // Whether this knows every put that `older` does. That may have gone its own way: a master with
  // no memory began anew with new workers, or went on after workers were forgotten.
  [[nodiscard]] bool Supersedes(const Catalog& older) const;

  // Takes in the files and workers that only `older` knows. Of two files with one path, the one
  // that was put first goes to /lost+found.
  void Salvage(const Catalog& older);

  [[nodiscard]] const pb::CatalogVersion& version() const { return version_; }
  [[nodiscard]] const std::map<std::string, pb::StoredFile>& files() const { return files_; }
  [[nodiscard]] const std::set<std::string>& open_puts() const { return open_puts_; }
  [[nodiscard]] const std::map<std::string, pb::WorkerInfo>& workers() const { return workers_; }

 private:
  void Add(const pb::StoredFile& file);
  void Remove(const std::string& path);
  [[nodiscard]] bool Knows(const std::string& upload) const;
  [[nodiscard]] bool IsFolder(const std::string& path) const;
  [[nodiscard]] bool IsFree(const std::string& path) const;

  pb::CatalogVersion version_;
  std::map<std::string, pb::StoredFile> files_;
  std::map<std::string, size_t> files_by_upload_;
  size_t bytes_ = 0;  // Of the files' records.
  std::set<std::string> open_puts_;
  std::map<std::string, uint64_t> last_puts_;
  std::map<std::string, pb::WorkerInfo> workers_;
};

}  // namespace logmill
