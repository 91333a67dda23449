// A submission names the files that its results go to, and anyone may run `logmill result` on it.
// Only on the submitter's own account may those names be followed.
#pragma once

#include <string>
#include <vector>

#include "proto/plan.pb.h"

namespace logmill {

// Makes the plan's output paths whole, since `logmill result` may run in another folder, and signs
// them with a secret in the user's home.
void SignOutputPaths(const std::string& submission, pb::Plan& plan);

// Unless this user signed them, takes the plan's output paths out and returns them. Rows that were
// meant for a folder, and a report's page, then go to standard output.
std::vector<std::string> DropForeignOutputPaths(const std::string& submission, pb::Plan& plan);

// Drops them whoever submitted the plan.
void DropOutputPaths(pb::Plan& plan);

}  // namespace logmill
