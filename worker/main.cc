#include "worker/main.h"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/daemon.h"
#include "common/daemon_flags.h"
#include "common/thread_pool.h"
#include "worker/worker.h"

namespace logmill {
namespace {

// A master that was started at the same moment may be about to make them.
void AwaitDefaultCredentials() {
  for (int tries = 0; tries < 100 && !HasDefaultCredentials(); ++tries)
    Pause(std::chrono::milliseconds(50), {});
}

// It stays the same from one start to the next, and differs between the workers of one host.
std::string DefaultName(const WorkerOptions& options) {
  const std::string& address = options.advertise.empty() ? options.listen : options.advertise;
  if (!address.ends_with(":0")) return address;
  return address.substr(0, address.size() - 1) +
         std::filesystem::canonical(options.data_dir).native();
}

// The unit lets the worker read any file, for the sake of --allow. Root's own rights stay.
void DropCapabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  if (geteuid() != 0 && syscall(SYS_capset, &header, none.data()) != 0)
    FailWithErrno(Failure::kSystem, "cannot give up its capabilities");
}

}  // namespace

int RunWorker(int argc, char** argv) {
  WorkerOptions options;
  options.threads = AvailableCores();
  uint64_t memory = DefaultMemory();
  DaemonFlags flags;
  CLI::App app("Stores blocks, and runs logmill's map and reduce tasks.", "logmill-worker");
  app.add_option("--master", options.master, "The master to work for")
      ->required()
      ->type_name("HOST:PORT");
  AddDaemonFlags(app, flags);
  app.add_option("--advertise", options.advertise, "The address that others use, if not --listen")
      ->type_name("HOST:PORT");
  app.add_option("--name", options.name, "Its name in the cluster (default: its address)")
      ->type_name("NAME");
  app.get_option("--listen")->required();
  app.add_option("--allow", options.allowed,
                 "Let jobs read the logs in this folder, as workers:DIR")
      ->type_name("DIR");
  app.add_flag("--no-store", options.no_store, "Keep the store's blocks off this host");
  AddThreadsFlag(app, options.threads);
  AddMemoryFlag(app, memory);
  app.footer(
      "Examples:\n"
      "  logmill-worker --master 127.0.0.1:7070 --listen 127.0.0.1:7071 --data-dir ~/logmill/w1\n"
      "  logmill-worker --master vm1:7070 --listen 0.0.0.0:7071 --advertise vm2:7071 --name vm2 "
      "\\\n"
      "      --data-dir /var/lib/logmill-worker --tls certs/workers/vm2 --allow /var/log/nginx");
  if (!ParseFlags(app, argc, argv)) return 0;

  if (options.allowed.empty()) DropCapabilities();
  options.listen = flags.listen;
  options.data_dir = flags.data_dir;
  if (flags.tls.empty()) AwaitDefaultCredentials();
  File data_dir = ClaimDataFolder(options.data_dir);
  if (options.name.empty()) options.name = DefaultName(options);
  options.disk_reserve = flags.DiskReserve();
  options.threads = ThreadsWithin(memory, options.threads);
  SetMemoryOptions({memory, options.threads, options.data_dir, options.disk_reserve});
  Daemon daemon;
  Worker worker(options, std::move(data_dir), LoadCheckedCredentials(flags.tls, Role::kWorker));
  const auto scraped = ServeMetrics(flags.metrics, [&](Metrics& into) { worker.Collect(into); });
  daemon.Wait();
  worker.Drain();
  return 0;
}

}  // namespace logmill
