#pragma once

#include <map>
#include <mutex>
#include <set>

#include "common/file.h"
#include "proto/status.pb.h"

namespace logmill {

// The sorted rows that reducers have delivered: a folder for each submission, with a chunk file
// for each attempt. Any thread may call it.
class ResultStore {
 public:
  // New rows must leave `disk_reserve` bytes of the disk free.
  ResultStore(Path folder, uint64_t disk_reserve);

  // Throws, with the cause and the next step, unless there is room for `size` more bytes.
  void CheckRoom(uint64_t size) const;

  // Parts can be written only while their submission's folder exists.
  void Open(const std::string& submission) const;
  void Remove(const std::string& submission) const;

  // Removes the parts of this ended submission that nobody can ask for.
  void Trim(const pb::Submission& submission) const;

  [[nodiscard]] Path PathOf(const std::string& submission, uint64_t attempt) const;
  [[nodiscard]] uint64_t SizeOf(const pb::Submission& submission) const;  // Once it is trimmed.

  // While the result lasts, and for a few seconds more, the submission counts as being read.
  [[nodiscard]] std::shared_ptr<void> Read(const std::string& submission);
  [[nodiscard]] bool IsBeingRead(const std::string& submission);

 private:
  struct Readers {
    size_t count = 0;
    std::chrono::steady_clock::time_point last_left;
  };

  [[nodiscard]] std::set<Path> PartsToKeep(const pb::Submission& submission) const;
  void ForgetIdleReaders();

  Path folder_;
  uint64_t disk_reserve_;
  std::mutex mutex_;
  std::map<std::string, Readers> readers_;
};

}  // namespace logmill
