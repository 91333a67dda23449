// The words of `logmill --help`.
#pragma once

#include <span>

#include "common/bytes.h"

namespace logmill {

struct CommandHelp {
  Text name;
  Text summary;
  Text examples;
};

std::span<const CommandHelp> Commands();

inline constexpr Text kAbout = "Exact answers from raw web logs, on one machine or a few.";
inline constexpr Text kExamples = R"(Examples:
  logmill hits access.log -o out
  logmill query /var/log/nginx --by status --per day
  logmill inspect strange.log
Each command has its own help: logmill query --help)";

}  // namespace logmill
