#include "client/output/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

namespace logmill {

File& StandardOutput() {
  static File output = File::Duplicate(STDOUT_FILENO, "standard output", Failure::kSystem);
  return output;
}

bool OutputIsTerminal() { return isatty(STDOUT_FILENO) == 1; }
bool MessagesGoToTerminal() { return isatty(STDERR_FILENO) == 1; }

std::optional<size_t> TerminalWidth() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col == 0 ? 80 : size.ws_col;
}

}  // namespace logmill
