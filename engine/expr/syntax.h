// The grammar of --where, --by and --agg.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/bytes.h"

namespace logmill {

// A place in something that the user typed.
struct Place {
  // Throws a usage error that shows the text with a caret under this place.
  [[noreturn]] void Refuse(Text message, Text last_line = {}) const;

  std::string option;
  std::shared_ptr<const std::string> source;
  size_t offset = 0;
};

struct Syntax {
  enum class Kind { kField, kString, kNumber, kCall, kCompare, kIn, kNot, kAnd, kOr };

  Kind kind;
  std::string text;  // The name, the constant or the operator.
  Place place;
  std::vector<Syntax> operands;
};

// One column of a result. Without `as NAME` it is named as it was written.
struct NamedSyntax {
  Syntax syntax;
  std::string name;
};

inline constexpr size_t kMaxExpressionDepth = 64;

Syntax ParseExpression(Text option, Text source);
std::vector<NamedSyntax> ParseColumns(Text option, Text source);

}  // namespace logmill
