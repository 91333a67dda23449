// Inputs that are in the cluster already.
#pragma once

#include "client/cluster.h"
#include "common/thread_pool.h"
#include "engine/format/detect/detect.h"
#include "engine/input/probe_table.h"

namespace logmill {

// A file or folder in the store, and the files that it stands for.
struct StoreMatch {
  std::string path;
  std::vector<pb::StoredFile> files;

  [[nodiscard]] bool is_folder() const { return files[0].path() != path; }
};

// What "store:/PATH", which may be a glob, names. Throws if it names nothing.
std::vector<StoreMatch> FindInStore(const std::string& typed, Cluster& cluster);

// Without those in a folder whose names start with '.' or '_'.
std::vector<pb::StoredFile> VisibleFiles(const std::vector<StoreMatch>& matches);

// Each probes the inputs of its kind among `reading.input`, and passes over the others.
std::vector<SharedProbe> ProbeStore(const FormatDetector& detector, Cluster& cluster,
                                    ProbeTable& table, ThreadPool& pool);
std::vector<pb::ProbedFile> ProbeWorkers(const pb::JobOptions& reading, Cluster& cluster);

}  // namespace logmill
