#include "client/output/status_view.h"

#include <fmt/format.h>

#include "client/output/json.h"
#include "client/output/table.h"
#include "client/output/terminal.h"
#include "common/text.h"

namespace logmill {
namespace {

std::string Fraction(const pb::Progress& progress) {
  return fmt::format("{}/{}", progress.done(), progress.total());
}

std::string ProgressJson(const pb::Progress& progress) {
  return fmt::format(R"({{"done":{},"total":{}}})", progress.done(), progress.total());
}

}  // namespace

std::string StateText(pb::State state) {
  std::string name = pb::State_Name(state);
  std::ranges::transform(name, name.begin(), ToLower);
  return name;
}

std::string StatusText(const pb::Status& status) {
  std::vector<std::vector<std::string>> rows;
  std::string errors;
  for (const pb::JobStatus& job : status.jobs()) {
    rows.push_back({job.name(), StateText(job.state()),
                    job.depends_on().empty() ? "-" : job.depends_on(0), Fraction(job.maps()),
                    Fraction(job.reduces())});
    if (!job.error().empty()) errors += fmt::format("{}: {}\n", Printable(job.name()), job.error());
  }
  const std::string title =
      fmt::format("{} {}: {}", status.id(), StateText(status.state()), status.command());
  return Excerpt(title, TerminalWidth().value_or(1000)) + "\n" +
         Table({{"job", false},
                {"state", false},
                {"depends on", false},
                {"maps", true},
                {"reduces", true}},
               rows, TerminalWidth()) +
         errors;
}

std::string StatusJson(const pb::Status& status) {
  std::vector<std::string> jobs;
  for (const pb::JobStatus& job : status.jobs()) {
    jobs.push_back(
        fmt::format(R"({{"name":{},"state":"{}","depends_on":[{}],"maps":{},"reduces":{}{}}})",
                    JsonString(job.name()), StateText(job.state()),
                    job.depends_on().empty() ? "" : JsonString(job.depends_on(0)),
                    ProgressJson(job.maps()), ProgressJson(job.reduces()),
                    job.error().empty() ? "" : R"(,"error":)" + JsonString(job.error())));
  }
  return fmt::format(R"({{"id":{},"state":"{}","command":{},"jobs":[{}]}})"
                     "\n",
                     JsonString(status.id()), StateText(status.state()),
                     JsonString(status.command()), fmt::join(jobs, ","));
}

ProgressLine::~ProgressLine() {
  if (shown_) std::fputs("\r\x1B[K", stderr);
}

void ProgressLine::Show(const pb::Status& status) {
  const auto job = std::ranges::find(status.jobs(), pb::RUNNING, &pb::JobStatus::state);
  if (job == status.jobs().end() || waited_.seconds() < 0.5 || !MessagesGoToTerminal()) return;
  fmt::print(stderr, "\r{}: maps {}, reduces {}\x1B[K", Excerpt(job->name(), 30),
             Fraction(job->maps()), Fraction(job->reduces()));
  shown_ = true;
}

}  // namespace logmill
