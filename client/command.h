#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/credentials.h"
#include "proto/plan.pb.h"

namespace logmill {

inline constexpr uint32_t kDefaultReplicas = 2;

// What the user typed.
struct Command {
  std::string name;
  std::string line;  // All of it, for `logmill jobs` to show.

  pb::JobOptions options;
  std::string argument;  // A job file, a submission's id, or the folder for credentials.

  // Of the presets.
  std::string url = "url";
  std::vector<std::string> visitor;
  bool frequency = false;
  bool partial = false;
  bool share = false;

  // Where and how it runs.
  std::string master;
  std::string tls;
  size_t threads = 0;
  uint64_t split_size = 0;  // 0 leaves it to logmill.
  uint64_t memory = 0;
  bool detach = false;
  bool explain = false;

  // Of the store and the cluster.
  std::vector<std::string> paths;
  uint32_t replicas = kDefaultReplicas;
  bool force = false;
  bool recursive = false;
  bool watch = false;
  bool all = false;
  CredentialsRequest certs;
  uint16_t port = 0;
};

// Returns nothing if the arguments only asked for help or the version. Throws a usage error.
std::optional<Command> ReadCommandLine(int argc, char** argv);

}  // namespace logmill
