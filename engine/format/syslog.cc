#include "engine/format/syslog.h"

#include <utility>

#include "common/text.h"

namespace logmill {
namespace {

// In a shape, '9' stands for a digit, 'a' for a letter and '_' for a digit or a space.
bool Fits(char wanted, char c) {
  if (wanted == 'a') return IsLetter(c);
  if (wanted == '9' || wanted == '_') return IsDigit(c) || (wanted == '_' && c == ' ');
  return c == wanted;
}

template <PaddedText kShape>
[[gnu::flatten]] bool StartsLike(Text text) {
  return [&]<size_t... kAt>(std::index_sequence<kAt...>) {
    return text.size() >= sizeof...(kAt) && (Fits(kShape.bytes[kAt], text[kAt]) && ...);
  }(std::make_index_sequence<kShape.text().size()>());
}

// After "1 ": the time, host, application, process and message id, then structured data.
Text Rfc5424Message(Text line) {
  for (int field = 0; field < 5; ++field) TakeUntil(line, ' ');
  if (TakePrefix(line, "- ")) return line;
  const size_t end = line.find("] ");
  return line.substr(end == Text::npos ? line.size() : end + 2);
}

}  // namespace

std::optional<Text> SyslogMessage(Text line) {
  Text rest = line;
  if (TakeUntil(rest, ' '); TakePrefix(rest = Trim(rest), "| ")) return rest;
  if (StartsLike<"<9">(line)) TakeUntil(line, '>');
  if (StartsLike<"1 9999-">(line)) return Rfc5424Message(line.substr(2));

  constexpr PaddedText kClassicTime = "aaa _9 99:99:99";
  if (StartsLike<kClassicTime>(line)) {
    line.remove_prefix(kClassicTime.text().size());
  } else if (!StartsLike<"9999-99-99T99:">(line)) {
    return std::nullopt;
  }
  TakeUntil(line, ' ');
  // The tag ends in a colon. A host name may stand before it.
  for (int word = 0; word < 2; ++word) {
    if (TakeUntil(line, ' ').ends_with(':')) return Trim(line);
  }
  return std::nullopt;
}

}  // namespace logmill
