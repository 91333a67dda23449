#pragma once

#include <functional>
#include <list>

namespace logmill {

// From now on Ctrl-C, SIGTERM and SIGHUP run every OnInterrupt that exists, newest first, and then
// end the process. Call it before any thread starts.
void CatchInterrupts();

class OnInterrupt {
 public:
  explicit OnInterrupt(std::function<void()> clean_up);
  OnInterrupt(const OnInterrupt&) = delete;
  OnInterrupt& operator=(const OnInterrupt&) = delete;
  ~OnInterrupt();

 private:
  std::list<std::function<void()>>::iterator entry_;
};

}  // namespace logmill
