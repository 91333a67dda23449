#include "common/program.h"

#include <fcntl.h>
#include <nss.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace logmill {

namespace {

void SetUpDescriptors() {
  // A file that took the number of a closed stream would get what is meant for that. Each is opened
  // the wrong way, so that using it still fails.
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(standard, F_GETFD) < 0)
      open("/dev/null", standard == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

}  // namespace

void WriteToStandardError(Text message) { std::fwrite(message.data(), 1, message.size(), stderr); }

int RunProgram(Text name, const std::function<int()>& body) {
  SetUpDescriptors();
  // A static program cannot load the modules that /etc/nsswitch.conf may name.
  __nss_configure_lookup("hosts", "files dns");
  __nss_configure_lookup("passwd", "files");
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe and a file past its limit become errors,
  std::signal(SIGXFSZ, SIG_IGN);  // so that what is half-written gets removed.
  try {
    return body();
  } catch (const Error& error) {
    if (error.kind() == Failure::kClosedPipe) return 0;
    WriteToStandardError(fmt::format("{}: {}\n", name, error.what()));
    return error.kind() == Failure::kUsage ? 2 : 1;
  } catch (const std::bad_alloc&) {
    WriteToStandardError(fmt::format("{}: out of memory\n", name));
  } catch (const std::exception& error) {
    WriteToStandardError(fmt::format("{}: {}\n", name, error.what()));
  }
  return 1;
}

Path ConfigFolder() { return Path(Environment("HOME")) / ".config/logmill"; }

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace logmill
