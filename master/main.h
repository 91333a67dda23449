#pragma once

namespace logmill {

// All of `logmill-master`. Returns the exit status, or throws.
int RunMaster(int argc, char** argv);

}  // namespace logmill
