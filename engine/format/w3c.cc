#include "engine/format/w3c.h"

#include "common/text.h"
#include "engine/format/syslog.h"
#include "proto/plan.pb.h"

namespace logmill {
namespace {
constexpr Text kHeader = "#Fields:";
}

size_t FindW3cHeader(Text lines, size_t from) {
  for (size_t at = from; (at = lines.find(kHeader, at)) != Text::npos; at = lines.find('\n', at)) {
    const size_t begin = lines.rfind('\n', at) + 1;
    const Text line = lines.substr(begin, lines.find('\n', at) - begin);
    if (begin >= from && SyslogMessage(line).value_or(line).starts_with(kHeader)) return begin;
  }
  return Text::npos;
}

void ApplyW3cHeader(Text lines, pb::Format& format) {
  lines.remove_prefix(lines.find(kHeader) + kHeader.size());
  const Text names = Trim(TakeUntil(lines, '\n'));
  format.clear_columns();
  for (const std::string& name : Split(ReplaceAll(names, "\t", " "), " ")) {
    if (!name.empty()) format.add_columns(name);
  }
}

}  // namespace logmill
