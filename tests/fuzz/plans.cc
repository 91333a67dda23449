// Plans as the master gets them from a client, the tasks that it makes of them, and reports as it
// gets them from a worker. An input is a Submission, whose results' tallies serve as the reports.
#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/text_format.h>

#include "engine/input/input_file.h"
#include "master/coordinator.h"
#include "tests/fuzz/run_job.h"

namespace logmill {
namespace {

constexpr Text kLines =
    "192.0.2.1 - - [05/Mar/2024:10:00:01 +0000] \"GET /a HTTP/1.1\" 200 5\n"
    "a|b|\"c\"\n{\"url\":\"/b\"}\n";

const PinnedFile& Log() {
  static const PinnedFile kLog = [] {
    File file = File::Temporary(std::filesystem::temp_directory_path());
    file.Write(kLines);
    return PinnedFile(std::move(file));
  }();
  return kLog;
}

// As a worker does for its own log. The extent's range stays as the plan has it.
std::unique_ptr<Source> OpenLog(pb::Extent extent) {
  *extent.mutable_local()->mutable_pin() = Log().pin();
  return OpenPinned(Log(), extent);
}

void TryTask(const pb::Task& task) {
  try {
    if (task.extents().empty()) return;
    ThreadPool pool(1);
    MapCounters counters;
    ReduceToRows(task.jobs(0), std::move(Map(task, OpenLog, pool, counters, {})[0].groups));
  } catch (const Error&) {
  }
}

void Play(const pb::Submission& given) {
  constexpr int kMostTasks = 20;
  pb::Submission submission;
  *submission.mutable_plan() = given.plan();
  // A million splits are allowed, but slow.
  if (given.plan().split_size() > 0)
    submission.mutable_plan()->set_split_size(given.plan().split_size() | 1ULL << 58);
  Coordinator coordinator(1, {});
  Actions actions = coordinator.Apply(event::WorkerJoined{"w", 1, 1}, {});
  actions = coordinator.Submit(submission, PlanStages(submission.plan()), {}, {}, {});
  for (int i = 0; i < kMostTasks && !actions.orders.empty(); ++i) {
    const pb::Task task = actions.orders.back().second.start();
    TryTask(task);
    pb::Report report;
    report.set_attempt(task.attempt());
    for (const pb::JobResult& result : given.results()) *report.add_tallies() = result.tally();
    actions = coordinator.Finish(report, {});
    Require(!actions.ended.empty() || coordinator.Find("", true, {}));
  }
}

}  // namespace

// The seeds are text, so that they can be read, and mutations of them stay close to real plans.
void Fuzz(Text input) {
  const google::protobuf::LogSilencer quiet;
  const std::string bytes(input);
  pb::Submission submission;
  if (google::protobuf::TextFormat::ParseFromString(bytes, &submission) ||
      submission.ParseFromString(bytes))
    Play(submission);
}

}  // namespace logmill
