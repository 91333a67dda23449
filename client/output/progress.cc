#include "client/output/progress.h"

#include <unistd.h>

#include <mutex>

#include "client/output/terminal.h"
#include "common/decimal.h"
#include "common/duration.h"
#include "common/program.h"
#include "common/thread_pool.h"

namespace logmill {
namespace {

constexpr double kQuietSeconds = 0.5;
const Stopwatch kSinceStart;

std::mutex screen_mutex;
Canvas canvas(STDERR_FILENO);
bool interrupted = false;

void Paint(Text lines, bool for_good = false) {
  const std::lock_guard lock(screen_mutex);
  if (!interrupted) canvas.Paint(lines);
  interrupted |= for_good;
}

}  // namespace

Progress::Progress(std::function<std::string()> describe)
    : erase_([] { Paint("", /*for_good=*/true); }) {
  if (!CanRedraw(STDERR_FILENO)) return;
  painter_ = std::jthread([describe = std::move(describe)](const std::stop_token& stop) {
    do {
      const std::string lines = describe();  // Even before it is shown, so that speeds are known.
      if (kSinceStart.seconds() >= kQuietSeconds) Paint(lines);
    } while (Pause(std::chrono::milliseconds(100), stop));
  });
}

Progress::~Progress() {
  painter_ = {};
  Paint("");
}

void Say(Text message) {
  const std::lock_guard lock(screen_mutex);
  canvas.Paint("");
  WriteToStandardError(message);
}

std::string Pace::Describe(uint64_t done, uint64_t total) {
  constexpr size_t kBarWidth = 10;
  if (!first_ || done < first_->second) first_.emplace(Stopwatch(), done);
  const double speed =
      static_cast<double>(done - first_->second) / std::max(first_->first.seconds(), 0.01);
  std::string text = SizeText(done);
  if (total > 0) {
    const double share = std::min(static_cast<double>(done) / static_cast<double>(total), 1.0);
    const std::string bar = Bar(share, kBarWidth);
    text = fmt::format("▕{}{:{}}▏{:3}%", bar, "", kBarWidth - DisplayWidth(bar),
                       static_cast<int>(100 * share));
  }
  if (speed < 1 || (total > 0 && done >= total)) return text;
  text += fmt::format("  {}/s", SizeText(static_cast<uint64_t>(speed)));
  if (total == 0) return text;
  return fmt::format("{}  {} left", text,
                     AgeText(static_cast<int64_t>(static_cast<double>(total - done) / speed) + 1));
}

}  // namespace logmill
