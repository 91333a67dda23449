#pragma once

#include <span>
#include "master/task_graph.h"
#include "proto/task.pb.h"

namespace logmill {

// What the tasks of a stage are, beyond what the scheduler needs to know.
struct PlannedStage {
  pb::Task::Kind kind;
  std::vector<int> jobs;
  std::vector<std::vector<pb::Extent>> splits;  // For a map of files: one for each task.
  std::optional<int> source_job;                // For a map of another job's result.
  uint64_t bytes = 0;                           // Of all splits. 0 if that is not known.
};

// A job's stages are its map, which others may share, and then its own from `first_own` to
// `reduce`.
struct JobStages {
  size_t map;
  size_t first_own;
  size_t reduce;
};

struct StagePlan {
  std::vector<StageSpec> specs;
  std::vector<PlannedStage> stages;
  std::vector<JobStages> jobs;
  size_t reducers = 1;  // The tasks in each stage but a scan.
};

// As the input is kept, so before decompression. A pipe counts as nothing.
uint64_t BytesOf(std::span<const pb::Extent> split);

// Sets the number of reducers, and the size of a split unless the plan has one.
void FitToCluster(pb::Plan& plan, size_t workers);

// Splits the input and lays out the tasks. Throws for a plan that does not hold together.
StagePlan PlanStages(const pb::Plan& plan);

}  // namespace logmill
