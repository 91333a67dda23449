// Flags that mean the same in all three programs.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "common/error.h"
#include "common/text.h"

namespace logmill {

inline constexpr size_t kMaxThreads = 1024;

inline void AddTlsFlag(CLI::App& app, std::string& folder) {
  app.add_option("--tls", folder, "Credentials (default: ~/.config/logmill/tls)")->type_name("DIR");
}

inline void AddThreadsFlag(CLI::App& app, size_t& threads) {
  app.add_option("--threads", threads, "Threads to work with (default: all cores)")
      ->check(CLI::Range(size_t{1}, kMaxThreads).description(""))
      ->type_name("N");
}

inline void AddDaemonFlags(CLI::App& app, std::string& listen, std::string& data_dir,
                           std::string& tls) {
  app.set_config("--config", "", "A TOML file with these flags' names as keys")->type_name("FILE");
  app.allow_config_extras(CLI::config_extras_mode::error);
  app.add_option("--listen", listen, "The address to serve on")->required()->type_name("HOST:PORT");
  app.add_option("--data-dir", data_dir, "A folder of its own")->required()->type_name("DIR");
  AddTlsFlag(app, tls);
}

// Returns false if the arguments only asked for help or the version, which it has then printed.
inline bool ParseFlags(CLI::App& app, int argc, char** argv) {
  app.set_version_flag("--version", app.get_name() + " " LOGMILL_VERSION);
  try {
    app.parse(argc, argv);
    return true;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> commands = app.get_subcommands();
    Fail(Failure::kUsage, "{}\n  see: {}{} --help", Printable(error.what()), app.get_name(),
         commands.empty() ? "" : " " + commands[0]->get_name());
  }
}

}  // namespace logmill
