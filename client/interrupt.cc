#include "client/interrupt.h"

#include <csignal>
#include <mutex>
#include <thread>

namespace logmill {
namespace {

std::mutex clean_ups_mutex;
std::list<std::function<void()>> clean_ups;

void AwaitSignal(sigset_t signals) {
  int caught = 0;
  sigwait(&signals, &caught);
  // Never unlocked, so that what the clean-ups use stays alive.
  clean_ups_mutex.lock();
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);  // A second one ends the process at once.
  for (const std::function<void()>& clean_up : clean_ups) {
    try {
      clean_up();
    } catch (const std::exception&) {  // The others may still succeed.
    }
  }
  std::signal(caught, SIG_DFL);
  std::raise(caught);
}

}  // namespace

void CatchInterrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // As nohup asks.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(AwaitSignal, signals).detach();
}

OnInterrupt::OnInterrupt(std::function<void()> clean_up) {
  const std::lock_guard lock(clean_ups_mutex);
  entry_ = clean_ups.insert(clean_ups.begin(), std::move(clean_up));
}

OnInterrupt::~OnInterrupt() {
  const std::lock_guard lock(clean_ups_mutex);
  clean_ups.erase(entry_);
}

}  // namespace logmill
