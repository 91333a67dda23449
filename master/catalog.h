#pragma once

#include <map>
#include <string>
#include <vector>

#include "proto/master.pb.h"

namespace logmill {

// The store's files by path. A folder exists as long as some file is below it.
class Catalog {
 public:
  void Add(const pb::StoredFile& file);
  void Remove(const std::string& path);

  // The file at `path`, or all below it, in order.
  [[nodiscard]] std::vector<pb::StoredFile> List(const std::string& path) const;

  [[nodiscard]] const pb::StoredFile* Find(const std::string& path) const;
  [[nodiscard]] bool HasUpload(const std::string& upload) const {
    return files_by_upload_.contains(upload);
  }

  // The files that the commit would replace. Throws if it may not, or if a path is not free.
  [[nodiscard]] std::vector<pb::StoredFile> Displaced(const pb::FileCommit& commit) const;

 private:
  [[nodiscard]] bool IsFolder(const std::string& path) const;

  std::map<std::string, pb::StoredFile> files_;
  std::map<std::string, size_t> files_by_upload_;
};

}  // namespace logmill
