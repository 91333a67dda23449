#pragma once

#include "common/file.h"

namespace logmill {

// A file that holds on to some of the disk. When other programs have filled the rest, a daemon
// gives it up a slice at a time, and so can still start and record what it removes.
class Ballast {
 public:
  explicit Ballast(Path path) : path_(std::move(path)) {}

  // Takes its full size, if the disk has room to spare.
  void Refill() const;

  // Returns false if nothing is left.
  [[nodiscard]] bool ReleaseSlice() const;

 private:
  Path path_;
};

}  // namespace logmill
