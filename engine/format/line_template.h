#pragma once

#include <string>
#include <vector>

#include "common/bytes.h"

namespace logmill {

// The start of some fixed text, as a number that vectors can compare.
struct Head {
  static constexpr size_t kSize = 8;

  constexpr Head() = default;
  constexpr explicit Head(Text text) {
    for (size_t i = std::min(text.size(), kSize); i-- > 0;) {
      mask = mask << 8 | 0xFF;
      bytes = bytes << 8 | static_cast<uint8_t>(text[i]);
    }
  }

  int64_t mask = 0;
  int64_t bytes = 0;
};

// One field of a template, and the fixed text after it.
struct Step {
  enum class Shape {
    kText,    // Anything. It ends at the first place from which the rest of the line fits.
    kQuoted,  // The same, but an escaped quote never ends it.
    kStamp,   // A time in brackets.
    kWord,    // No spaces.
    kList,    // Words joined by ", " or " : ".
    kNumber,  // Digits after an optional sign, or "-".
    kRest,    // All that is left of the line.
  };

  // Whether the line may end here, and does: `rest` closes the field, and anything after that is
  // some other format's field.
  [[nodiscard]] bool EndsLine(Text rest) const {
    return may_end && rest.starts_with(closer) &&
           (rest.size() == closer.size() || rest[closer.size()] == separator);
  }

  std::string name;
  Shape shape = Shape::kText;
  size_t min_size = 0;
  char stop = ' ';      // The byte that follows the field.
  std::string literal;  // Up to the next field.
  std::string closer;   // The start of `literal` that belongs to this field, such as a quote.
  char separator = ' ';
  bool may_end = false;  // The fields after it are optional.
  bool last = false;

  struct {
    Head literal;  // Or of `stop`, if there is none.
    Head closer;
    Head closer_and_separator;
  } heads;
};

// A line format in the notation of nginx: fixed text and `$name` or `${name}`. `${name:N}` has at
// least N bytes, `${$}` is a dollar sign, and the pattern may open with `escape=json `.
class LineTemplate {
 public:
  struct Match {
    bool whole;     // The line has every required field.
    size_t fields;  // How many leading fields were found.
  };

  // Throws a usage error for a pattern whose fields cannot be told apart.
  explicit LineTemplate(Text pattern);

  [[nodiscard]] const std::string& prefix() const { return prefix_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] size_t required() const { return required_; }
  [[nodiscard]] bool json_escapes() const { return json_escapes_; }

  // The definition of what a template accepts; the vector code only takes the plain cases sooner.
  // Sets one of `values` for each step.
  Match Read(Text line, Text* values) const;

 private:
  void ReadPattern(Text pattern);
  void Shape(size_t index);

  std::string prefix_;
  std::vector<Step> steps_;
  size_t required_ = 0;
  bool json_escapes_ = false;
};

inline constexpr size_t kMaxTemplateFields = 256;

}  // namespace logmill
