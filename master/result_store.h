#pragma once

#include "common/file.h"
#include "proto/status.pb.h"

namespace logmill {

// The sorted rows that reducers have delivered: a folder for each submission, with a chunk file
// for each attempt. Any thread may call it.
class ResultStore {
 public:
  explicit ResultStore(Path folder);

  // Parts can be written only while their submission's folder exists.
  void Open(const std::string& submission) const;
  void Remove(const std::string& submission) const;

  // Removes the parts that no result of this ended submission has.
  void Trim(const pb::Submission& submission) const;

  [[nodiscard]] Path PathOf(const std::string& submission, uint64_t attempt) const;

 private:
  Path folder_;
};

}  // namespace logmill
