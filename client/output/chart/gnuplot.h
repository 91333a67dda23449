#pragma once

#include "common/file.h"

// Scripts use only what gnuplot 4.6, as on CentOS 7, has too.
namespace logmill {

// Runs gnuplot in `folder`, with none of the user's settings. Returns why it failed, or nothing.
std::string RunGnuplot(const Path& folder, std::vector<std::string> arguments);

// A string constant. All but letters and digits is an octal escape, so no text can end it, or be
// run as a command between backquotes.
std::string GnuplotString(Text text);

}  // namespace logmill
