// What the three programs have in common.
#pragma once

#include <functional>

#include "common/file.h"

namespace logmill {

// Runs `body`, reports what it throws as "`name`: message", and returns the exit status:
// 0 for success, 1 if the job or request failed, 2 for wrong usage.
int RunProgram(Text name, const std::function<int()>& body);

// It never throws: a message that nobody reads must not change what a command does.
void WriteToStandardError(Text message);

// ~/.config/logmill
Path ConfigFolder();

// Empty if it is not set.
std::string Environment(const char* name);

}  // namespace logmill
