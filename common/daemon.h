#pragma once

#include <memory>

namespace logmill {

// Sends the log to standard error, and catches SIGINT and SIGTERM from then on.
class Daemon {
 public:
  Daemon();
  ~Daemon();

  // Returns at either signal.
  void Wait();

 private:
  struct Signals;
  std::unique_ptr<Signals> signals_;
};

}  // namespace logmill
