#pragma once

#include <string>
#include <vector>

#include "engine/expr/syntax.h"

namespace logmill {

struct Token {
  enum class Kind { kWord, kQuotedName, kString, kNumber, kSymbol, kEnd };

  Kind kind;
  std::string text;  // Without quotes or escapes.
  size_t begin;
  size_t end;
};

// All the tokens of `start.source`, and then one of kind kEnd.
std::vector<Token> Tokenize(const Place& start);

}  // namespace logmill
