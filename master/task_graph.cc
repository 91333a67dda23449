#include "master/task_graph.h"

#include <algorithm>
#include <utility>

namespace logmill {

TaskGraph::TaskGraph(std::vector<StageSpec> specs) : stages_(specs.size()) {
  for (size_t index = 0; index < specs.size(); ++index) {
    Stage& stage = stages_[index];
    stage.spec = std::move(specs[index]);
    stage.tasks.resize(stage.spec.homes.size());
    stage.approved = !stage.spec.checked;
    for (size_t task = 0; task < stage.tasks.size(); ++task) PutBack({index, task});
  }
  UpdateNeeds();
}

std::optional<TaskId> TaskGraph::TakeFor(const std::string& worker) {
  // Later stages first: they free the outputs of earlier ones, and end jobs sooner.
  for (size_t index = stages_.size(); index-- > 0;) {
    Stage& stage = stages_[index];
    if (!IsReady(stage)) continue;
    for (const auto queue : {stage.queues.find(worker), stage.queues.find("")}) {
      while (queue != stage.queues.end() && !queue->second.empty()) {
        const size_t task = queue->second.front();
        queue->second.pop_front();
        if (!std::exchange(stage.tasks[task].pending, false)) continue;
        stage.started = true;
        return TaskId{index, task};
      }
    }
  }
  return std::nullopt;
}

bool TaskGraph::IsReady(const Stage& stage) const {
  return stage.needed && std::ranges::all_of(stage.spec.needs, [&](size_t need) {
           return complete(need) && stages_[need].approved;
         });
}

void TaskGraph::Finish(TaskId id, TaskOutput output) {
  Stage& stage = stages_[id.stage];
  stage.tasks[id.task].output = std::move(output);
  ++stage.done;
  if (complete(id.stage)) UpdateNeeds();
}

void TaskGraph::PutBack(TaskId id) {
  Stage& stage = stages_[id.stage];
  stage.tasks[id.task].pending = true;
  const std::vector<std::string>& homes = stage.spec.homes[id.task];
  if (homes.empty()) stage.queues[""].push_back(id.task);
  for (const std::string& home : homes) stage.queues[home].push_back(id.task);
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

void TaskGraph::FailStranded(const std::function<bool(const std::string&)>& is_alive,
                             bool any_alive) {
  for (size_t index = 0; index < stages_.size(); ++index) {
    const Stage& stage = stages_[index];
    for (size_t task = 0; stage.needed && task < stage.tasks.size(); ++task) {
      const std::vector<std::string>& homes = stage.spec.homes[task];
      if (!stage.tasks[task].pending ||
          (homes.empty() ? any_alive : std::ranges::any_of(homes, is_alive)))
        continue;
      Fail({homes.empty() ? "no worker is alive"
                          : "the worker " + homes[0] + ", which held it, is lost",
            index, task});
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

std::vector<TaskOutput> TaskGraph::OutputsOf(size_t stage) const {
  std::vector<TaskOutput> outputs;
  for (const Task& task : stages_[stage].tasks) {
    if (task.output) outputs.push_back(*task.output);
  }
  return outputs;
}

std::vector<TaskOutput> TaskGraph::InputsOf(size_t stage) const {
  std::vector<TaskOutput> inputs;
  for (const size_t need : stages_[stage].spec.needs)
    std::ranges::move(OutputsOf(need), std::back_inserter(inputs));
  return inputs;
}

}  // namespace logmill
