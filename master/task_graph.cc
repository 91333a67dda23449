#include "master/task_graph.h"

#include <algorithm>
#include <utility>

#include "common/invariant.h"

namespace logmill {

TaskGraph::TaskGraph(std::vector<StageSpec> specs) : stages_(specs.size()) {
  for (size_t index = 0; index < specs.size(); ++index) {
    Stage& stage = stages_[index];
    stage.spec = std::move(specs[index]);
    stage.tasks.resize(stage.spec.tasks.size());
    stage.approved = !stage.spec.checked;
    for (size_t task = 0; task < stage.tasks.size(); ++task) PutBack({index, task});
  }
  UpdateNeeds();
}

std::optional<TaskId> TaskGraph::TakeFor(const std::string& worker) {
  // Later stages first: they free the outputs of earlier ones, and end jobs sooner.
  for (size_t index = stages_.size(); index-- > 0;) {
    Stage& stage = stages_[index];
    if (!ready(index)) continue;
    for (const auto queue : {stage.queues.find(worker), stage.queues.find("")}) {
      while (queue != stage.queues.end() && !queue->second.empty()) {
        const auto [task, ticket] = queue->second.front();
        queue->second.pop_front();
        if (stage.tasks[task].ticket != ticket || !std::exchange(stage.tasks[task].pending, false))
          continue;
        stage.started = true;
        return TaskId{index, task};
      }
    }
  }
  return std::nullopt;
}

bool TaskGraph::ready(size_t stage) const {
  return needed(stage) && std::ranges::all_of(stages_[stage].spec.needs, [&](size_t need) {
           return complete(need) && stages_[need].approved;
         });
}

void TaskGraph::Finish(TaskId id, TaskOutput output) {
  Stage& stage = stages_[id.stage];
  Invariant(stage.done < stage.tasks.size(), "a stage that is complete finishes no more tasks");
  stage.tasks[id.task].output = std::move(output);
  stage.tasks[id.task].pending = false;
  stage.started = true;
  ++stage.done;
  if (complete(id.stage)) UpdateNeeds();
}

void TaskGraph::PutBack(TaskId id, const Workers& only) {
  Stage& stage = stages_[id.stage];
  Task& task = stage.tasks[id.task];
  task.pending = true;
  ++task.ticket;
  const Workers& takers = only.empty() ? homes(id) : only;
  if (takers.empty()) stage.queues[""].emplace_back(id.task, task.ticket);
  for (const std::string& taker : takers) stage.queues[taker].emplace_back(id.task, task.ticket);
}

void TaskGraph::LoseOutputsOn(const std::string& worker) {
  for (size_t index = 0; index < stages_.size(); ++index) {
    Stage& stage = stages_[index];
    for (size_t task = 0; !stage.spec.durable && task < stage.tasks.size(); ++task) {
      std::optional<TaskOutput>& output = stage.tasks[task].output;
      if (!output || output->worker != worker) continue;
      output.reset();
      --stage.done;
      PutBack({index, task});
    }
  }
  UpdateNeeds();
}

bool TaskGraph::AskVerdict(size_t stage) {
  return stages_[stage].spec.checked && complete(stage) &&
         !std::exchange(stages_[stage].asked, true);
}

void TaskGraph::Fail(const StageFailure& failure) {
  if (!stages_[failure.stage].failure) stages_[failure.stage].failure = failure;
  for (size_t index = failure.stage + 1; index < stages_.size(); ++index) {
    Stage& stage = stages_[index];
    if (stage.failure || (stage.spec.durable && complete(index))) continue;
    for (const size_t need : stage.spec.needs) {
      if (stages_[need].failure) stage.failure = stages_[need].failure;
    }
  }
  UpdateNeeds();
}

void TaskGraph::Reroute(const std::function<bool(const std::string&)>& may_come,
                        bool any_may_come) {
  for (size_t index = 0; index < stages_.size(); ++index) {
    Stage& stage = stages_[index];
    if (stage.needed && !any_may_come && !stage.spec.tasks[0].pinned)
      Fail({"no worker is alive", index, 0});
    for (auto queue = stage.queues.begin(); stage.needed && queue != stage.queues.end();) {
      if (queue->first.empty() || may_come(queue->first)) {
        ++queue;
        continue;
      }
      const auto abandoned = stage.queues.extract(queue++);
      for (const auto& [task, ticket] : abandoned.mapped()) {
        if (!stage.tasks[task].pending || stage.tasks[task].ticket != ticket) continue;
        TaskSpec& spec = stage.spec.tasks[task];
        Workers left;
        std::ranges::copy_if(spec.homes, std::back_inserter(left), may_come);
        if (left.empty() && spec.pinned)
          Fail({"the worker " + spec.homes[0] + " is away", index, task});
        if (left.empty()) spec.homes.clear();
        PutBack({index, task}, left);
      }
    }
  }
}

void TaskGraph::UpdateNeeds() {
  std::vector<bool> read_later(stages_.size());
  for (size_t index = stages_.size(); index-- > 0;) {
    Stage& stage = stages_[index];
    stage.needed = !stage.failure && !complete(index) && (stage.spec.durable || read_later[index]);
    for (const size_t need : stage.spec.needs) read_later[need] = read_later[need] || stage.needed;
  }
}

bool TaskGraph::ended() const { return std::ranges::none_of(stages_, &Stage::needed); }

std::vector<TaskOutput> TaskGraph::InputsOf(size_t stage) const {
  std::vector<TaskOutput> inputs;
  for (const size_t need : stages_[stage].spec.needs) {
    for (const Task& task : stages_[need].tasks) inputs.push_back(task.output.value());
  }
  return inputs;
}

}  // namespace logmill
