#pragma once

#include "client/input_paths.h"
#include "client/job_request.h"
#include "common/thread_pool.h"
#include "engine/input/input_file.h"

namespace logmill {

using InputFiles = std::vector<std::unique_ptr<InputFile>>;

// A plan whose extents are in files of this machine.
struct LocalPlan {
  pb::Plan plan;
  InputFiles files;  // As in `plan.files`.
};

// Probes the inputs, and refuses every mistake that can be seen before any line is counted.
// `jobs` has each job after the one that it reads.
LocalPlan MakePlan(std::vector<JobRequest> jobs, uint64_t split_size, ThreadPool& pool);

InputFiles ProbeFiles(const std::vector<InputPath>& paths, const pb::JobOptions& options,
                      std::vector<std::string> fields_in_use, ThreadPool& pool);

}  // namespace logmill
