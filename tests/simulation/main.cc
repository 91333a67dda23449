// logmill-simulate histories COUNT [FIRST_SEED]: replays seeded failures against the scheduler.
// logmill-simulate scale WORKERS TASKS: measures what the scheduler costs for each task.
#include <iostream>
#include <utility>

#include "tests/simulation/world.h"

namespace logmill {
namespace {

int PlayHistories(uint64_t count, uint64_t first_seed) {
  size_t succeeded = 0;
  for (uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
    try {
      World world(seed);
      world.Play();
      succeeded += world.succeeded();
    } catch (const std::exception& error) {
      std::cout << "seed " << seed << ": " << error.what() << "\n";
      return 1;
    }
  }
  std::cout << count << " histories are right; " << succeeded << " jobs succeeded in them\n";
  return 0;
}

// Ten submissions at once, each a scan of blocks with two homes and 256 reducers. Tasks take a
// simulated second, and each worker is heard every second.
int MeasureScale(size_t workers, size_t tasks) {
  constexpr size_t kSubmissions = 10;
  const auto name = [&](size_t index) { return "w" + std::to_string(index % workers); };
  const auto begin = std::chrono::steady_clock::now();
  Instant now{};
  Scheduler scheduler(1, now);
  std::vector<Attempt> running;
  size_t picked = 0;
  size_t succeeded = 0;
  const std::function<void(const Event&)> tell = [&](const Event& event) {
    const Effects effects = scheduler.Apply(event, now);
    running.insert(running.end(), effects.starts.begin(), effects.starts.end());
    picked += effects.picked ? 1 : 0;
    for (const Effects::Ended& ended : effects.ended) succeeded += ended.graph.complete(1) ? 1 : 0;
    if (effects.to_check) tell(event::Verdict{effects.picked->submission, 0, {}});
  };

  for (size_t worker = 0; worker < workers; ++worker) tell(event::WorkerJoined{name(worker), 1, 2});
  for (size_t submission = 0; submission < kSubmissions; ++submission) {
    std::vector<TaskSpec> splits(tasks / kSubmissions);
    for (size_t i = 0; i < splits.size(); ++i) splits[i].homes = {name(i), name(i + 1)};
    tell(event::Submitted{
        std::to_string(submission),
        {{{}, splits, false, true}, {{0}, std::vector<TaskSpec>(256), true, false}},
        {},
        {}});
  }
  while (!running.empty()) {
    now += std::chrono::seconds(1);
    for (size_t worker = 0; worker < workers; ++worker) tell(event::WorkerHeard{name(worker), 1});
    for (const Attempt& attempt : std::exchange(running, {})) {
      tell(event::AttemptEnded{attempt.id, event::AttemptEnded::Outcome::kDone, "", ""});
    }
    tell(event::Tick{});
  }
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - begin;
  std::cout << picked << " tasks on " << workers
            << " workers: " << time.count() / static_cast<double>(picked) << " µs each\n";
  return succeeded == kSubmissions ? 0 : 1;
}

}  // namespace
}  // namespace logmill

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto number = [&](size_t index) {
    return index < words.size() ? std::stoull(words[index]) : 0;
  };
  if (words.size() >= 2 && words[0] == "histories")
    return logmill::PlayHistories(number(1), number(2));
  if (words.size() == 3 && words[0] == "scale") return logmill::MeasureScale(number(1), number(2));
  std::cerr << "usage: logmill-simulate histories COUNT [FIRST_SEED] | scale WORKERS TASKS\n";
  return 2;
}
