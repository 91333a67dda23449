#include "master/main.h"

#include <spdlog/spdlog.h>

#include "common/daemon.h"
#include "common/daemon_flags.h"
#include "common/duration.h"
#include "master/services.h"

namespace logmill {

int RunMaster(int argc, char** argv) {
  DaemonFlags flags;
  std::string keep_results = "30d";
  uint64_t results_size = 0;
  std::string backup;
  CLI::App app("Plans logmill's jobs, tracks their tasks and keeps their results.",
               "logmill-master");
  AddDaemonFlags(app, flags);
  app.add_option("--keep-results", keep_results, "How long results are kept (default: 30d)")
      ->type_name("AGE");
  AddSizeFlag(app, "--results-size", results_size, 1,
              "Remove the oldest results beyond this (default: 25% of the disk, at most 5G)");
  app.add_option("--backup", backup,
                 "Only copy the state in --data-dir, even while its master runs")
      ->type_name("FILE");
  app.footer(
      "Examples:\n"
      "  logmill-master --listen 127.0.0.1:7070 --data-dir ~/logmill/master\n"
      "  logmill-master --listen 0.0.0.0:7070 --data-dir /var/lib/logmill --tls certs/master\n"
      "  logmill-master --data-dir /var/lib/logmill --backup master-backup.db");
  if (!ParseFlags(app, argc, argv)) return 0;
  if (!backup.empty()) {
    SavedState::Backup(flags.data_dir, backup);
    return 0;
  }
  if (flags.listen.empty())
    Fail(Failure::kUsage, "--listen is required\n  see: logmill-master --help");
  // A bare number is in days.
  const std::optional<int64_t> keep =
      ParseAge(keep_results) ? ParseAge(keep_results) : ParseAge(keep_results + "d");
  if (!keep)
    Fail(Failure::kUsage, "--keep-results: '{}' is not an age such as 30d or 12h",
         Printable(keep_results));

  Daemon daemon;
  if (flags.tls.empty()) EnsureDefaultCredentials();
  const Credentials credentials = LoadCheckedCredentials(flags.tls, Role::kMaster);
  const File data_dir = ClaimDataFolder(flags.data_dir);
  if (results_size == 0)
    results_size = std::min(std::filesystem::space(flags.data_dir).capacity / 4, uint64_t{5} << 30);
  Master master({flags.data_dir, {*keep, results_size}, flags.DiskReserve()});
  const MasterServer server(master, flags.listen, credentials);
  const auto scraped = ServeMetrics(flags.metrics, [&](Metrics& into) { master.Collect(into); });
  spdlog::info("master listening on {}", server.address());
  daemon.Wait();
  return 0;
}

}  // namespace logmill
