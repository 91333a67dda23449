#include "engine/format/syslog.h"

#include "common/text.h"

namespace logmill {
namespace {

// In `shape`, '9' stands for a digit, 'a' for a letter and '_' for a digit or a space.
bool StartsLike(Text text, Text shape) {
  const auto fits = [](char wanted, char c) {
    if (wanted == 'a') return IsLetter(c);
    if (wanted == '9' || wanted == '_') return IsDigit(c) || (wanted == '_' && c == ' ');
    return c == wanted;
  };
  return text.size() >= shape.size() && std::equal(shape.begin(), shape.end(), text.begin(), fits);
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
  if (StartsLike(line, "<9")) TakeUntil(line, '>');
  if (StartsLike(line, "1 9999-")) return Rfc5424Message(line.substr(2));

  constexpr Text kClassicTime = "aaa _9 99:99:99";
  if (StartsLike(line, kClassicTime)) {
    line.remove_prefix(kClassicTime.size());
  } else if (!StartsLike(line, "9999-99-99T99:")) {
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
