#pragma once

namespace logmill {

// All of `logmill`. Returns the exit status, or throws.
int RunClient(int argc, char** argv);

}  // namespace logmill
