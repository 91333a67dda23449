#pragma once

#include <thread>

#include "common/rpc.h"
#include "master/master.h"

namespace logmill {

// While a master lacks a quorum, asks its absent workers whom they serve. So a master that was
// replaced finds out, and can tell its clients where to go.
class Lookout {
 public:
  Lookout(Master& master, const Credentials& credentials);

 private:
  void Ask(const pb::WorkerInfo& worker, const std::stop_token& stop);

  Master& master_;
  Channels channels_;
  std::jthread thread_;
};

}  // namespace logmill
