#pragma once

#include "client/cluster.h"

namespace logmill {

struct PutRequest {
  std::vector<std::pair<std::string, std::string>> files;  // From here, to there in the store.
  uint32_t replicas;
  uint64_t block_size = 0;
  bool replace = false;
  std::string new_folder;  // If set, nothing may be there yet.
};

// Adds a file as `target`, or all in a folder below `target`.
void AddToPut(const Path& local, const std::string& target, PutRequest& request);

// All or nothing, and durable when it returns. Returns the bytes stored.
uint64_t Put(const PutRequest& request, Cluster& cluster);

}  // namespace logmill
