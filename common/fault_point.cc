#include "common/fault_point.h"

#include <atomic>
#include <csignal>

#include "common/program.h"
#include "common/text.h"

namespace logmill {

void FaultPoint(std::string_view name) {
  static const std::string kChosen = Environment("LOGMILL_FAULT");
  static std::atomic<uint64_t> visits = 0;
  Text count = kChosen;
  if (TakeUntil(count, ':') != name || ++visits < ParseNumber<uint64_t>(count).value_or(1)) return;
  WriteToStandardError(fmt::format("stopping at the fault point {}\n", name));
  std::raise(SIGKILL);
}

}  // namespace logmill
