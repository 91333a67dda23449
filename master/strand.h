#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>

namespace logmill {

// The one line of execution on which the master's state changes. Request handlers hand their work
// to it, and so need no locks.
class Strand {
 public:
  // Also runs `tick` every `period`.
  Strand(std::chrono::milliseconds period, std::function<void()> tick);
  ~Strand();

  // Runs `work` on the strand and waits for it. Rethrows what it throws.
  void Run(const std::function<void()>& work);

  // Runs `attempt` on the strand, and again after each Announce of `topic`, until it returns true
  // or `patience` is over.
  void RunUntil(const std::string& topic, std::chrono::milliseconds patience,
                const std::function<bool()>& attempt);

  // Only on the strand.
  void Announce(const std::string& topic);

 private:
  struct News {
    std::promise<void> promise;
    std::shared_future<void> future = promise.get_future();
  };
  struct Loop;

  std::map<std::string, News> awaited_;
  std::unique_ptr<Loop> loop_;
};

}  // namespace logmill
