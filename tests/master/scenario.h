#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <sstream>

#include "common/text.h"
#include "master/scheduler.h"

namespace logmill {

// Plays a story to the scheduler, a step on each line, and checks the effects after each "=>".
// A submission is a scan ("map"), its "reduce", and a job on that result ("map2", "reduce2").
// An attempt is written as in "map-0.1": the stage, the task, and which try this is.
class Scenario {
 public:
  static void Play(Text story) {
    Scenario scenario;
    scenario.Apply(event::Tick{});  // The master has been up for a while.
    for (const std::string& line : Split(story, "\n")) {
      if (Trim(line).empty()) continue;
      const std::vector<std::string> sides = Split(line + "=>", "=>");
      std::istringstream step(sides[0]);
      ASSERT_EQ(scenario.Describe(scenario.Step(step)), Trim(sides[1])) << "at: " << Trim(sides[0]);
    }
  }

 private:
  using Outcome = event::AttemptEnded::Outcome;
  static constexpr std::array<Text, 4> kStages = {"map", "reduce", "map2", "reduce2"};

  Effects Step(std::istream& step) {
    std::string verb;
    std::string subject;
    std::string detail;
    step >> verb >> subject >> detail;
    if (verb == "join")
      return Apply(event::WorkerJoined{subject, ++incarnations_[subject],
                                       detail.empty() ? 1 : std::stoul(detail)});
    if (verb == "submit") return Apply(event::Submitted{subject, Stages(detail), {}, {}});
    if (verb == "kill") return Apply(event::WorkerHungUp{subject, incarnations_[subject]});
    if (verb == "drain") return Apply(event::WorkerHeard{subject, incarnations_[subject], true});
    if (verb == "cancel") return Apply(event::Cancelled{subject});
    if (verb == "silence") return Silence(subject, std::chrono::seconds(std::stoi(detail)));

    const Attempt attempt = attempts_.at(subject);
    if (verb == "fail")
      return Apply(event::AttemptEnded{attempt.id, Outcome::kFailed, "disk full", ""});
    if (verb == "choke")
      return Apply(event::AttemptEnded{attempt.id, Outcome::kBadInput, "bad input", ""});
    if (verb == "miss")
      return Apply(event::AttemptEnded{attempt.id, Outcome::kInputLost, "gone", detail});
    Effects effects = Apply(event::AttemptEnded{attempt.id, Outcome::kDone, "", ""});
    if (!effects.to_check) return effects;
    event::Verdict verdict{attempt.submission, attempt.task.stage, {}};
    if (detail == "refused")
      verdict.refused.push_back({"wrong format", attempt.task.stage + 1, std::nullopt});
    Effects next = Apply(verdict);
    next.stops.insert(next.stops.begin(), effects.stops.begin(), effects.stops.end());
    return next;
  }

  // The homes of each split, as in "w1,w1+w2,any,own:w3". The last is a worker's own log.
  static std::vector<StageSpec> Stages(const std::string& splits) {
    std::vector<TaskSpec> homes;
    for (const std::string& split : Split(splits, ",")) {
      Text names = split;
      const bool pinned = TakePrefix(names, "own:");
      homes.push_back({names == "any" ? Workers() : Split(names, "+"), pinned});
    }
    const std::vector<TaskSpec> one(1);
    return {{{}, homes, false, true},
            {{0}, one, true, false},
            {{1}, one, false, true},
            {{2}, one, true, false}};
  }

  Effects Silence(const std::string& silent, Instant time) {
    now_ += time;
    for (const auto& [name, incarnation] : incarnations_) {
      if (name != silent) Apply(event::WorkerHeard{name, incarnation});
    }
    return Apply(event::Tick{});
  }

  Effects Apply(const Event& event) { return scheduler_.Apply(event, now_); }

  std::string Describe(const Effects& effects) {
    std::vector<std::string> parts;
    for (const std::string& worker : effects.lost_workers) parts.push_back(worker + " lost");
    for (const Attempt& attempt : effects.stops) parts.push_back("stop " + names_.at(attempt.id));
    for (const Attempt& attempt : effects.starts) {
      const std::string task =
          fmt::format("{}{}-{}", attempt.submission == "a" ? "" : attempt.submission + ":",
                      kStages[attempt.task.stage], attempt.task.task);
      const std::string& name = names_[attempt.id] = fmt::format("{}.{}", task, ++tries_[task]);
      attempts_.emplace(name, attempt);
      parts.push_back(fmt::format("start {} on {}", name, attempt.worker));
      for (const TaskOutput& input :
           scheduler_.GraphOf(attempt.submission)->InputsOf(attempt.task.stage))
        parts.back() += " <" + names_.at(input.attempt);
    }
    for (const Effects::Ended& ended : effects.ended) {
      const std::optional<StageFailure>& failure = ended.graph.failure(3);
      parts.push_back(ended.submission + (ended.cancelled ? " cancelled"
                                          : failure       ? " failed: " + failure->reason
                                                          : " succeeded"));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  Scheduler scheduler_{1, -std::chrono::minutes(1)};
  Instant now_{};
  std::map<std::string, uint64_t> incarnations_;
  std::map<std::string, int> tries_;
  std::map<std::string, Attempt> attempts_;
  std::map<AttemptId, std::string> names_;
};

}  // namespace logmill
