#pragma once

#include <gtest/gtest.h>

#include "common/file.h"

namespace logmill {

// A path that is removed at the end of the test.
class ScratchFile : public Draft {
 public:
  ScratchFile() : Draft(Path(testing::TempDir()) / "scratch") {}
  explicit ScratchFile(Text content) : ScratchFile() { WriteFile(path(), content); }
};

}  // namespace logmill
