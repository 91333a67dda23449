#pragma once

#include "engine/rows/run.h"
#include "proto/status.pb.h"

namespace logmill {

// A submission that has ended, wherever it ran.
struct Outcome {
  pb::Submission submission;

  // The sorted runs that make up a succeeded job's result, from their start at each call.
  std::function<std::vector<Run>(int job)> rows;
};

}  // namespace logmill
