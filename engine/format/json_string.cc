#include "engine/format/json_string.h"

#include <unicode/utf16.h>

#include <charconv>

#include "common/text.h"
#include "engine/format/vector_scan.h"

namespace logmill {
namespace {

// The value of the `\uXXXX` that `text` starts with, or -1.
int32_t CodeUnitAt(Text text) {
  uint16_t unit = 0;
  const bool read =
      text.size() >= 6 && text.starts_with("\\u") &&
      std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr == text.data() + 6;
  return read ? unit : -1;
}

}  // namespace

bool IsEscaped(Text text, size_t at) {
  const size_t before_backslashes = text.substr(0, at).find_last_not_of('\\');
  return (at - (before_backslashes + 1)) % 2 == 1;
}

char* UnescapeJson(Text text, char* to) {
  while (true) {
    to = CopyUnescapingQuotes(text, to);
    if (text.empty()) return to;
    const size_t simple = text.size() > 1 ? Text("\\/bfnrt").find(text[1]) : Text::npos;
    const int32_t unit = CodeUnitAt(text);
    if (simple != Text::npos) {
      *to++ = "\\/\b\f\n\r\t"[simple];
      text.remove_prefix(2);
    } else if (unit >= 0 && !U16_IS_SURROGATE(unit)) {
      to = WriteCodePoint(unit, to);
      text.remove_prefix(6);
    } else if (unit >= 0 && U16_IS_LEAD(unit) && U16_IS_TRAIL(CodeUnitAt(text.substr(6)))) {
      to = WriteCodePoint(U16_GET_SUPPLEMENTARY(unit, CodeUnitAt(text.substr(6))), to);
      text.remove_prefix(12);
    } else {
      *to++ = '\\';
      text.remove_prefix(1);
    }
  }
}

}  // namespace logmill
