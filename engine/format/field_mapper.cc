#include "engine/format/field_mapper.h"

namespace logmill {

FieldMapper::FieldMapper(const Names& wanted, Offers offers, bool own_names_first)
    : offers_(std::move(offers)), own_names_first_(own_names_first) {
  for (const std::string& field : wanted) results_.push_back(Resolve(field));
}

std::optional<size_t> FieldMapper::Resolve(Text field) {
  // A column called "time" may hold only the time of day, beside one called "date".
  if (own_names_first_ && offers_(field) && field != "time") return Take(field);

  std::vector<size_t> choices;
  bool ruled_by_own_name = false;
  for (const FieldRule& rule : FieldRules()) {
    if (rule.field != field) continue;
    if (const std::optional<size_t> node = Follow(rule)) choices.push_back(*node);
    ruled_by_own_name |= rule.sources[0] == field;
  }
  if (!ruled_by_own_name && offers_(field)) choices.push_back(Take(field));
  if (choices.empty()) return std::nullopt;
  return choices.size() == 1 ? choices[0] : Add(nullptr, choices);
}

std::optional<size_t> FieldMapper::Follow(const FieldRule& rule) {
  std::vector<size_t> inputs;
  if (rule.sources[0].starts_with('=')) {
    const std::optional<size_t> standard = Resolve(rule.sources[0].substr(1));
    if (!standard) return std::nullopt;
    inputs.push_back(*standard);
  } else {
    if (!std::ranges::all_of(rule.sources,
                             [&](Text name) { return name.empty() || offers_(name); })) {
      return std::nullopt;
    }
    for (const Text name : rule.sources) {
      if (!name.empty()) inputs.push_back(Take(name));
    }
  }
  return rule.derive == nullptr ? inputs[0] : Add(rule.derive, inputs);
}

size_t FieldMapper::Take(Text parser_field) {
  nodes_.emplace_back().parser_field = AddName(parser_fields_, parser_field);
  return nodes_.size() - 1;
}

size_t FieldMapper::Add(Derivation derive, std::vector<size_t> inputs) {
  Node& node = nodes_.emplace_back();
  node.derive = derive;
  node.inputs = std::move(inputs);
  return nodes_.size() - 1;
}

void FieldMapper::Apply(const Column* parser_columns, Batch& batch) {
  for (Node& node : nodes_) {
    if (node.parser_field) {
      node.values = parser_columns[*node.parser_field];
    } else {
      node.values = node.derive != nullptr ? Derive(node, batch) : FirstPresent(node, batch);
    }
  }
  const Column absent = RoomFor(batch.height(), all_absent_);
  batch.columns.clear();
  for (const std::optional<size_t>& node : results_) {
    const Column values = node ? nodes_[*node].values : nullptr;
    batch.columns.push_back(values != nullptr ? values : absent);
  }
}

Column FieldMapper::Derive(Node& node, Batch& batch) {
  RuleSources sources{};
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    sources[i] = nodes_[node.inputs[i]].values;
    if (sources[i] == nullptr) return nullptr;
  }
  Text* values = RoomFor(batch.height(), node.storage);
  node.derive(sources, batch.rows, values, batch.arena);
  return values;
}

Column FieldMapper::FirstPresent(Node& node, const Batch& batch) {
  Column first = nullptr;
  for (const size_t input : node.inputs) {
    const Column next = nodes_[input].values;
    if (next == nullptr) continue;
    if (first == nullptr) {
      first = next;
      continue;
    }
    Text* values = RoomFor(batch.height(), node.storage);
    for (const uint32_t row : batch.rows)
      values[row] = IsAbsent(first[row]) ? next[row] : first[row];
    first = values;
  }
  return first;
}

}  // namespace logmill
