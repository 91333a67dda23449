#pragma once

namespace logmill {

// All of `logmill-worker`. Returns the exit status, or throws.
int RunWorker(int argc, char** argv);

}  // namespace logmill
