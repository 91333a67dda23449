#include <unistd.h>

#include "client/commands.h"
#include "client/output/progress.h"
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

pb::Submission WatchInText(const std::string& id, Cluster& cluster) {
  Watcher watcher;
  Canvas canvas(STDOUT_FILENO);
  const bool redraws = CanRedraw(STDOUT_FILENO);
  std::string shown;
  return cluster.Watch(id, [&](const pb::Submission& submission) {
    watcher.Update(submission);
    const std::string text = watcher.Everything();
    const bool for_good = !redraws || submission.status().ended_at() != 0;
    canvas.Paint(for_good ? "" : text);
    if (for_good && std::exchange(shown, text) != text) StandardOutput().Write(text);
  });
}

pb::Submission WatchInJson(const std::string& id, Cluster& cluster) {
  return cluster.Watch(id, [](const pb::Submission& submission) {
    StandardOutput().Write(StatusJson(submission, /*in_detail=*/true));
  });
}

}  // namespace

int ListJobs(const Command& command, Cluster& cluster) {
  constexpr uint32_t kPage = 1000;
  if (!command.paths.empty()) {
    if (command.paths.size() < 2 || command.paths[0] != "rm")
      Fail(Failure::kUsage, "usage: logmill jobs [rm ID...]");
    const auto ids = std::span(command.paths).subspan(1);
    for (const std::string& id : ids) cluster.Submission(id);  // A wrong id removes nothing.
    for (const std::string& id : std::set(ids.begin(), ids.end())) cluster.RemoveSubmission(id);
    return 0;
  }
  const Style style = ChooseStyle(command.options, OutputIsTerminal());
  const bool table = style.kind == Style::Kind::kTable;
  std::vector<std::vector<std::string>> rows;
  pb::SubmissionList page;
  do {
    page = cluster.Submissions(kPage, page.next());
    for (const pb::Status& status : page.submissions()) {
      const int64_t age = std::max<int64_t>(UnixSeconds() - status.submitted_at(), 0);
      rows.push_back({status.id(), StateText(status.state()), status.command(),
                      table ? AgeText(age) : std::to_string(age)});
    }
  } while (command.all && page.next() != 0);
  PrintRows({{"id", false}, {"state", false}, {"command", false}, {"age", true}}, rows, style);
  if (!command.all && page.total() > rows.size())
    Say(fmt::format("… the newest {} of {}; --all lists all\n", rows.size(),
                    WithCommas(page.total())));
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
    const pb::Submission submission = cluster.Submission(command.argument);
    StandardOutput().Write(as_json ? StatusJson(submission, /*in_detail=*/false)
                                   : StatusText(submission.status()));
    return 0;
  }
  const pb::Submission ended = (as_json ? WatchInJson : WatchInText)(command.argument, cluster);
  return ended.status().state() == pb::SUCCEEDED ? 0 : 1;
}

int CancelSubmission(const Command& command, Cluster& cluster) {
  const bool as_json = WantsJson(command);
  pb::Submission submission;
  const pb::Status& status = *submission.mutable_status() = cluster.Cancel(command.argument);
  if (as_json) StandardOutput().Write(StatusJson(submission, /*in_detail=*/false));
  Say(fmt::format("{} {}{}\n", status.id(),
                  status.state() == pb::CANCELLED ? "is " : "had already ",
                  StateText(status.state())));
  return 0;
}

int MakeCerts(const Command& command, Cluster& /*cluster*/) {
  const std::vector<Path> written = MakeClusterCredentials(command.argument, command.certs);
  if (written.empty()) {
    Say("all of these have credentials already; --renew makes new ones\n");
    return 0;
  }
  Say("Copy each folder to its machine, name it with --tls, and restart what runs there:\n");
  for (const Path& folder : written) Say(fmt::format("  {}\n", Printable(folder.native())));
  Say(fmt::format("{} can sign new certificates, so keep it off the cluster.\n",
                  Printable((Path(command.argument) / "authority").native())));
  return 0;
}

}  // namespace logmill
