#pragma once

#include <string>
#include <vector>

#include "proto/plan.pb.h"

namespace logmill {

struct InputPath {
  std::string path;
  bool is_pipe;
};

// The files that a job's inputs name, each once, in a fixed order. Throws if an input names none,
// or if a file is there both plain and compressed.
std::vector<InputPath> ExpandInputs(const pb::JobOptions& options);

}  // namespace logmill
