#pragma once

#include <functional>

#include "engine/format/field_rules.h"
#include "engine/format/parser.h"

namespace logmill {

// Works out, once, which of a parser's fields a plan needs and by which rules, and then applies
// those rules to batch after batch.
class FieldMapper {
 public:
  using Offers = std::function<bool(Text)>;

  // Where users name the columns themselves, their names mean what they say and win over any rule.
  FieldMapper(const Names& wanted, Offers offers, bool own_names_first);

  // Whether the format can give this one of the wanted fields.
  [[nodiscard]] bool Has(size_t field) const { return results_[field].has_value(); }

  [[nodiscard]] const Names& parser_fields() const { return parser_fields_; }

  // Sets `batch.columns`, one for each wanted field.
  void Apply(const Column* parser_columns, Batch& batch);

 private:
  struct Node {
    std::optional<size_t> parser_field;
    Derivation derive = nullptr;  // With neither of these, the first input that is not absent.
    std::vector<size_t> inputs;
    std::vector<Text> storage;
    Column values = nullptr;
  };

  std::optional<size_t> Resolve(Text field);
  std::optional<size_t> Follow(const FieldRule& rule);
  size_t Take(Text parser_field);
  size_t Add(Derivation derive, std::vector<size_t> inputs);
  Column Derive(Node& node, Batch& batch);
  Column FirstPresent(Node& node, const Batch& batch);

  Offers offers_;
  bool own_names_first_;
  Names parser_fields_;
  std::vector<Node> nodes_;  // Each after its inputs.
  std::vector<std::optional<size_t>> results_;
  std::vector<Text> all_absent_;
};

}  // namespace logmill
