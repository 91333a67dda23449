#pragma once

#include <memory>
#include <string>

#include "common/credentials.h"

namespace logmill {

struct WorkerOptions {
  std::string master;
  std::string listen;
  std::string advertise;  // Empty to use `listen`.
  std::string name;       // Empty to use the advertised address.
  std::string data_dir;
  size_t threads;
};

// Serves its blocks and outputs, and does what the master orders, until it is destroyed.
class Worker {
 public:
  Worker(const WorkerOptions& options, const Credentials& credentials);
  ~Worker();

 private:
  class Agent;
  std::unique_ptr<Agent> agent_;
};

}  // namespace logmill
