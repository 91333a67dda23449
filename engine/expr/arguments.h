// Arguments that must be constants.
#pragma once

#include "common/error.h"
#include "engine/expr/syntax.h"
#include "engine/format/regex.h"

namespace logmill {

inline const std::string& StringArgument(const Syntax& argument) {
  if (argument.kind != Syntax::Kind::kString && argument.kind != Syntax::Kind::kNumber) {
    argument.place.Refuse("expected a \"string\"");
  }
  return argument.text;
}

inline std::shared_ptr<const Regex> RegexArgument(const Syntax& argument) {
  const std::string& pattern = StringArgument(argument);
  try {
    return std::make_shared<Regex>(pattern);
  } catch (const Error& error) {
    argument.place.Refuse(error.what());
  }
}

}  // namespace logmill
