#include "common/daemon.h"
#include "common/flags.h"
#include "common/program.h"
#include "common/thread_pool.h"
#include "worker/worker.h"

namespace logmill {
namespace {

// A master that was started at the same moment may be about to make them.
void AwaitDefaultCredentials() {
  for (int tries = 0; tries < 100 && !HasDefaultCredentials(); ++tries)
    Pause(std::chrono::milliseconds(50), {});
}

int Serve(int argc, char** argv) {
  WorkerOptions options;
  options.threads = AvailableCores();
  std::string tls;
  CLI::App app("Stores blocks, and runs logmill's map and reduce tasks.", "logmill-worker");
  app.add_option("--master", options.master, "The master to work for")
      ->required()
      ->type_name("HOST:PORT");
  AddDaemonFlags(app, options.listen, options.data_dir, tls);
  app.add_option("--advertise", options.advertise, "The address that others use, if not --listen")
      ->type_name("HOST:PORT");
  app.add_option("--name", options.name, "Its name in the cluster (default: its address)")
      ->type_name("NAME");
  AddThreadsFlag(app, options.threads);
  app.footer(
      "Examples:\n"
      "  logmill-worker --master 127.0.0.1:7070 --listen 127.0.0.1:7071 --data-dir ~/logmill/w1\n"
      "  logmill-worker --master vm1:7070 --listen 0.0.0.0:7071 --advertise vm2:7071 --name vm2 "
      "\\\n"
      "      --data-dir /var/lib/logmill-worker --tls certs/workers/vm2");
  if (!ParseFlags(app, argc, argv)) return 0;

  if (tls.empty()) AwaitDefaultCredentials();
  Daemon daemon;
  const Worker worker(options, LoadCredentials(tls));
  daemon.Wait();
  return 0;
}

}  // namespace
}  // namespace logmill

int main(int argc, char** argv) {
  return logmill::RunProgram("logmill-worker", [&] { return logmill::Serve(argc, argv); });
}
