#pragma once

#include <chrono>
#include <string>

#include "proto/status.pb.h"

namespace logmill {

std::string StateText(pb::State state);
std::string StatusText(const pb::Status& status);
std::string StatusJson(const pb::Status& status);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// One line of progress on a terminal, once a wait is long enough to need it. It is gone afterwards.
class ProgressLine {
 public:
  ~ProgressLine();
  void Show(const pb::Status& status);

 private:
  Stopwatch waited_;
  bool shown_ = false;
};

}  // namespace logmill
