#include "client/output/chart/gnuplot.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/text.h"

namespace logmill {

std::string RunGnuplot(const Path& folder, std::vector<std::string> arguments) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  arguments.insert(arguments.begin(), {"gnuplot", "-e", "reset"});
  std::vector<char*> words;
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  // Its labels are UTF-8, and in another locale it warns of that. The first setting counts.
  std::string locale = "LC_ALL=C.UTF-8";
  std::vector<char*> settings = {locale.data()};
  for (char** setting = environ; *setting != nullptr; ++setting) settings.push_back(*setting);
  settings.push_back(nullptr);

  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words[0], &actions, nullptr, words.data(), settings.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return "gnuplot is not installed";
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0 ? "" : "gnuplot failed";
}

std::string GnuplotString(Text text) {
  std::string quoted = "\"";
  for (const char c : Printable(text)) {
    const bool plain = IsLetter(c) || IsDigit(c) || static_cast<uint8_t>(c) >= 0x80;
    quoted += plain ? std::string{c} : fmt::format("\\0{:03o}", c);
  }
  return quoted + "\"";
}

}  // namespace logmill
