#pragma once

#include <stop_token>

#include "common/error.h"
#include "engine/aggregate/partitions.h"
#include "engine/input/source.h"
#include "engine/rows/run.h"
#include "proto/task.pb.h"

namespace logmill {

// The outputs that one worker holds cannot be had.
class InputLost : public Error {
 public:
  InputLost(std::string worker, const std::string& message)
      : Error(Failure::kUnavailable, message), worker_(std::move(worker)) {}

  [[nodiscard]] const std::string& worker() const { return worker_; }

 private:
  std::string worker_;
};

// Where tasks get their input and leave their output: this process, or a cluster.
// Several tasks call it at once.
class TaskSite {
 public:
  virtual ~TaskSite() = default;

  virtual std::unique_ptr<Source> Open(const pb::Task& task, const pb::Extent& extent,
                                       const std::stop_token& stop) = 0;

  // The task's partitions of all its inputs.
  virtual Partitions Fetch(const pb::Task& task, const std::stop_token& stop) = 0;

  // For later tasks to fetch.
  virtual void Keep(const pb::Task& task, const pb::Job& job, Partitions groups) = 0;

  // One part of a result. It is durable, as far as the site can make it, when this returns.
  virtual void Publish(const pb::Task& task, std::vector<StoredRun> runs,
                       const std::stop_token& stop) = 0;
};

}  // namespace logmill
