#pragma once

#include <optional>

#include "engine/expr/syntax.h"
#include "engine/expr/value.h"
#include "engine/format/parser.h"

namespace logmill {

struct FieldUse {
  std::string name;
  size_t column;  // In a batch.
  Place place;
};

// Turns syntax into values and conditions, and notes the fields that they read.
// Every mistake throws a usage error with a caret.
class Compiler {
 public:
  // `columns` names the columns of a batch, and gains those that are missing. Jobs that share a
  // scan share it. With `time_is_text`, a field called "time" is like any other.
  Compiler(Names& columns, Names numeric_fields, bool time_is_text)
      : columns_(columns),
        numeric_fields_(std::move(numeric_fields)),
        time_is_text_(time_is_text) {}

  Value CompileValue(const Syntax& syntax);
  Condition CompileCondition(const Syntax& syntax);

  // Several values as one.
  Value CompileJoin(const std::vector<Syntax>& parts);

  // The value as its line has it, even if it is called "time".
  Value CompileField(const std::string& name, const Place& place);

  [[nodiscard]] bool IsNumeric(const Syntax& syntax) const;
  [[nodiscard]] bool IsTime(const Syntax& syntax) const;

  [[nodiscard]] const std::vector<FieldUse>& fields() const { return fields_; }
  [[nodiscard]] const std::optional<Place>& time_use() const { return time_use_; }

 private:
  Value CompileCall(const Syntax& call);
  Condition CompileComparison(const Syntax& comparison);
  Condition CompileMembership(const Syntax& membership);

  Names& columns_;
  Names numeric_fields_;
  bool time_is_text_;
  std::vector<FieldUse> fields_;
  std::optional<Place> time_use_;
};

}  // namespace logmill
