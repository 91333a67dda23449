#pragma once

#include <memory>
#include <string>

#include "common/credentials.h"
#include "common/metrics.h"

namespace logmill {

struct WorkerOptions {
  std::string master;
  std::string listen;
  std::string advertise;  // Empty to use `listen`.
  std::string name;
  std::string data_dir;
  std::vector<std::string> allowed;
  bool no_store = false;
  uint64_t disk_reserve = 0;
  size_t threads = 1;
};

// Serves its blocks and outputs, and does what the master orders, until it is destroyed.
class Worker {
 public:
  // `data_folder` is the claim on `options.data_dir`.
  Worker(const WorkerOptions& options, File data_folder, const Credentials& credentials);
  ~Worker();

  // Returns when the jobs that it takes part in have ended, or after a minute.
  void Drain();

  void Collect(Metrics& metrics) const;

 private:
  class Agent;
  std::unique_ptr<Agent> agent_;
};

}  // namespace logmill
