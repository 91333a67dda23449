// Jobs as TOML. The keys are the fields of pb::JobOptions.
#pragma once

#include <functional>

#include "client/job_request.h"
#include "common/toml_file.h"

namespace logmill {

// Returns each job after the one that it reads, with its paths made relative to the working
// folder. Throws a usage error that names the file and the line.
std::vector<JobRequest> ReadJobFile(const Path& path);

// Its paths are absolute, so that the file runs from anywhere.
std::string WriteJobFile(std::vector<JobRequest> jobs);

// The same options for a command line, each after a space.
std::string FlagsOf(const pb::JobOptions& options);

// The files and folders that the options say to write.
std::vector<std::string*> OutputPathsOf(pb::JobOptions& options);

// Calls `change` with each path of this machine in the options.
void ChangePaths(pb::JobOptions& options, const std::function<Path(const Path&)>& change);

// Throws a usage error that names the line.
void SetOption(Text key, const toml::node& node, pb::JobOptions& options);

}  // namespace logmill
