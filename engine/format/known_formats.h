#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/format/line_template.h"

namespace logmill {

// A format that needs no pasting, because it is some producer's default.
struct KnownFormat {
  // Whether `line` is in this format, through at least `telling_fields`.
  [[nodiscard]] bool Fits(Text line) const;

  std::string name;
  // Tried in order on each line. The first has all the fields that such a log may gain.
  std::vector<std::string> patterns;
  size_t telling_fields;
  LineTemplate sign;  // What detection looks for.
};

// The more particular come before those that would accept their lines too.
std::span<const KnownFormat> KnownFormats();

}  // namespace logmill
