// `logmill ui`: a page on loopback, and the master's answers for it, as JSON.
#include <fmt/format.h>
#include <openssl/crypto.h>
#include <unistd.h>

#include "client/commands.h"
#include "client/output/json.h"
#include "client/output/result_writer.h"
#include "client/output/status_view.h"
#include "client/output/summary.h"
#include "client/output/terminal.h"
#include "client/web/chart_json.h"
#include "client/web/table_json.h"
#include "client/web/web_page.h"
#include "common/decimal.h"
#include "common/duration.h"
#include "common/http_server.h"
#include "common/ids.h"
#include "common/memory.h"
#include "common/store_path.h"
#include "engine/expr/functions.h"
#include "engine/format/parser.h"

namespace logmill {
namespace {

constexpr uint32_t kSubmissionsListed = 200;
constexpr size_t kRejectsShown = 20;
constexpr size_t kMostRows = 1000;
constexpr size_t kMostBytesOfRows = 2 << 20;

HttpResponse Json(std::string body) {
  return {.type = "application/json", .body = std::move(body)};
}

HttpResponse NotFound() { return {.status = 404, .body = "not found\n"}; }

std::string WorkerJson(const pb::WorkerInfo& worker) {
  return fmt::format(
      R"({{"name":{},"state":"{}","address":{},"threads":{},"tasks_done":{},"bytes_stored":{}}})",
      JsonString(worker.name()), worker.alive() ? "alive" : "lost", JsonString(worker.address()),
      worker.threads(), worker.tasks_done(), worker.bytes_stored());
}

std::string SubmissionJson(const pb::Status& status) {
  return fmt::format(R"({{"id":{},"state":"{}","command":{},"age":"{}"}})", JsonString(status.id()),
                     StateText(status.state()), JsonString(Excerpt(status.command(), 300)),
                     AgeText(UnixSeconds() - status.submitted_at()));
}

// Empty if the query has no such parameter.
std::string Parameter(Text query, Text name) {
  while (!query.empty()) {
    Text value = TakeUntil(query, '&');
    Arena arena;
    if (TakeUntil(value, '=') == name)
      return std::string(PercentDecoded(value, /*plus_is_space=*/true, arena));
  }
  return "";
}

HttpResponse Table(const Result& result, Text query) {
  const std::vector<RowOrder> known = KnownOrders(result);
  RowOrder order = known[0];
  if (const auto column = ParseNumber<size_t>(Parameter(query, "column")))
    order = {*column, Parameter(query, "descending") == "true"};
  if (std::ranges::count(known, order) == 0) return NotFound();
  const size_t rows = ParseNumber<size_t>(Parameter(query, "rows")).value_or(kMostRows);
  return Json(TableJson(
      result, {{order}, std::min(rows, kMostRows), kMostBytesOfRows, Parameter(query, "search")}));
}

class Ui {
 public:
  Ui(Cluster& cluster, size_t threads) : cluster_(cluster), pool_(threads) {}

  [[nodiscard]] const std::string& token() const { return token_; }

  // Any user of this machine, and any page in a browser, can reach the port. Only the token lets
  // in.
  HttpResponse Answer(const HttpRequest& request) {
    const Names parts = PartsOf(request.path);
    if (parts.empty() || parts[0].size() != token_.size() ||
        CRYPTO_memcmp(parts[0].data(), token_.data(), token_.size()) != 0)
      return {.status = 403, .body = "open the whole address that `logmill ui` printed\n"};
    const Text what = parts.size() > 1 ? Text(parts[1]) : "";
    if (request.method != (what == "cancel" ? "POST" : "GET"))
      return {.status = 405, .body = "wrong method\n"};
    if (parts.size() == 1) {
      return {.type = "text/html; charset=utf-8",
              .body = WebPage("ui", "null"),
              .headers = {{"X-Frame-Options", "DENY"}}};
    }
    if (what == "cluster") return Overview();
    if (parts.size() < 3) return NotFound();
    if (what == "cancel") return Json(JsonString(StateText(cluster_.Cancel(parts[2]).state())));
    const pb::Submission submission = cluster_.Submission(parts[2]);
    if (what == "submission") return Details(submission);
    if (what != "result" || parts.size() != 5) return NotFound();
    return ResultAs(parts[4], submission, parts[3], request.query);
  }

 private:
  HttpResponse Overview() {
    const pb::SubmissionList list = cluster_.Submissions(kSubmissionsListed);
    return Json(fmt::format(R"({{"workers":{},"submissions":{},"total":{}}})",
                            JsonArray(cluster_.Workers().workers(), WorkerJson),
                            JsonArray(list.submissions(), SubmissionJson), list.total()));
  }

  static HttpResponse Details(const pb::Submission& submission) {
    Names stats;
    for (int job = 0; job < submission.results_size(); ++job)
      stats.push_back(StatsJson(submission, job, kRejectsShown));
    return Json(fmt::format(R"({{"status":{},"stats":[{}]}})",
                            StatusJson(submission, /*in_detail=*/true), fmt::join(stats, ",")));
  }

  HttpResponse ResultAs(const std::string& form, const pb::Submission& submission, Text number,
                        Text query) {
    const int job = ParseNumber<uint16_t>(number).value_or(UINT16_MAX);
    if (job >= submission.status().jobs_size() ||
        submission.status().jobs(job).state() != pb::SUCCEEDED)
      return NotFound();
    const Outcome outcome = cluster_.OutcomeOf(submission);
    pb::Job whole = submission.plan().jobs(job);
    if (whole.is_scratch())
      return {.status = 410,
              .body = "Its rows only fed other jobs of the report, and were not kept."};
    const Result result(outcome, job, pool_);
    if (form == "table") return Table(result, query);
    if (form == "chart") return Json(ChartJson(result));
    if (form != "csv" && form != "tsv") return NotFound();
    if (!result.is_whole())
      return {
          .status = 410,
          .body = "A report keeps only the rows of its page. The page gives the command for all."};
    whole.mutable_options()->set_as(form);
    whole.mutable_options()->clear_separator();
    File file = File::Temporary(SpillFolder());
    WriteResult(whole, outcome.rows(job), file, /*on_terminal=*/false, pool_);
    return {.type = "application/octet-stream",
            .body = "",
            .file = std::move(file),
            .headers = {{"Content-Disposition", fmt::format(R"(attachment; filename="{}-{}.{}")",
                                                            submission.status().id(), job, form)}}};
  }

  Cluster& cluster_;
  ThreadPool pool_;
  const std::string token_ = RandomId() + RandomId();
};

}  // namespace

int ServeUi(const Command& command, Cluster& cluster) {
  cluster.BeImpatient();
  cluster.Workers();  // A wrong address or certificate is better told here than on the page.
  Ui ui(cluster, command.threads);
  const HttpServer server(fmt::format("127.0.0.1:{}", command.port),
                          std::bind_front(&Ui::Answer, &ui));
  StandardOutput().Write(fmt::format("http://{}/{}/\n", server.address(), ui.token()));
  Say("Anyone with this address can see and cancel the cluster's jobs. Ctrl-C ends it.\n");
  while (true) pause();
}

}  // namespace logmill
