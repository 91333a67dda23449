#include "client/commands.h"
#include "client/output/row_printer.h"
#include "client/output/status_view.h"
#include "client/output/terminal.h"
#include "common/credentials.h"
#include "common/duration.h"
#include "common/text.h"

namespace logmill {
namespace {

// Status is for people first, so it is text unless JSON is asked for.
bool WantsJson(const Command& command) {
  return ChooseStyle(command.options, true).kind == Style::Kind::kJson;
}

void PrintStatus(const pb::Status& status, bool as_json) {
  StandardOutput().Write(as_json ? StatusJson(status) : StatusText(status));
}

}  // namespace

int ListJobs(const Command& command, Cluster& cluster) {
  const Style style = ChooseStyle(command.options, OutputIsTerminal());
  const bool table = style.kind == Style::Kind::kTable;
  std::vector<std::vector<std::string>> rows;
  for (const pb::Status& status : cluster.Submissions()) {
    const int64_t age = std::max<int64_t>(UnixSeconds() - status.submitted_at(), 0);
    rows.push_back({status.id(), StateText(status.state()), status.command(),
                    table ? AgeText(age) : std::to_string(age)});
  }
  PrintRows({{"id", false}, {"state", false}, {"command", false}, {"age", true}}, rows, style);
  return 0;
}

int ListWorkers(const Command& command, Cluster& cluster) {
  if (!command.paths.empty()) {
    if (command.paths.size() != 2 || command.paths[0] != "forget")
      Fail(Failure::kUsage, "usage: logmill workers [forget NAME]");
    cluster.ForgetWorker(command.paths[1]);
    return 0;
  }
  const Style style = ChooseStyle(command.options, OutputIsTerminal());
  const pb::WorkerList list = cluster.Workers();
  std::vector<std::vector<std::string>> rows;
  for (const pb::WorkerInfo& worker : list.workers()) {
    rows.push_back({worker.name(), worker.alive() ? "alive" : "lost", worker.address(),
                    std::to_string(worker.threads()), std::to_string(worker.tasks_done()),
                    std::to_string(worker.bytes_stored())});
  }
  PrintRows({{"name", false},
             {"state", false},
             {"address", false},
             {"threads", true},
             {"tasks_done", true},
             {"bytes_stored", true}},
            rows, style);
  return 0;
}

int ShowStatus(const Command& command, Cluster& cluster) {
  const bool as_json = WantsJson(command);
  if (!command.watch) {
    PrintStatus(cluster.Status(command.argument), as_json);
    return 0;
  }
  ptrdiff_t lines_shown = 0;
  const pb::Status last = cluster.Follow(command.argument, [&](const pb::Status& status) {
    if (lines_shown > 0) StandardOutput().Write(fmt::format("\x1B[{}F\x1B[J", lines_shown));
    PrintStatus(status, as_json);
    if (OutputIsTerminal() && !as_json) lines_shown = std::ranges::count(StatusText(status), '\n');
  });
  return last.state() == pb::SUCCEEDED ? 0 : 1;
}

int CancelSubmission(const Command& command, Cluster& cluster) {
  const bool as_json = WantsJson(command);
  const pb::Status status = cluster.Cancel(command.argument);
  if (as_json) PrintStatus(status, true);
  fmt::print(stderr, "{} {}{}\n", status.id(),
             status.state() == pb::CANCELLED ? "is " : "had already ", StateText(status.state()));
  return 0;
}

int MakeCerts(const Command& command, Cluster& /*cluster*/) {
  MakeClusterCredentials(command.argument, command.master, command.workers);
  const Path folder = Printable(command.argument);
  fmt::print(stderr,
             "Copy each folder to its machine, and name it with --tls:\n"
             "  {}  for logmill-master\n  {}  for each logmill-worker\n  {}  for logmill\n"
             "{} can sign new certificates, so keep it off the cluster.\n",
             (folder / "master      ").native(), (folder / "workers/HOST").native(),
             (folder / "client      ").native(), (folder / "authority").native());
  return 0;
}

}  // namespace logmill
