#pragma once

#include <optional>

#include "common/file.h"

namespace logmill {

File& StandardOutput();
bool OutputIsTerminal();
bool MessagesGoToTerminal();

// Nothing unless standard output is a terminal.
std::optional<size_t> TerminalWidth();

}  // namespace logmill
