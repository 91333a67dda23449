#pragma once

#include <string>
#include <vector>

#include "proto/plan.pb.h"

namespace logmill {

// A job as a command or a job file gives it, before its input has been looked at.
struct JobRequest {
  std::string name;
  pb::JobOptions options;

  // An aggregate to add only if the input has `optional_field`.
  std::string optional_field;
  std::string optional_aggregate;

  bool in_file = false;
};

inline constexpr const char* kStandardOutput = "-";

}  // namespace logmill
