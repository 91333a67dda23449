#include "engine/format/w3c.h"

#include "common/text.h"
#include "proto/plan.pb.h"

namespace logmill {
namespace {
constexpr Text kHeader = "#Fields:";
}

size_t FindW3cHeader(Text lines, size_t from) {
  for (size_t at = from; (at = lines.find(kHeader, at)) != Text::npos; ++at) {
    if (at == 0 || lines[at - 1] == '\n') return at;
  }
  return Text::npos;
}

void ApplyW3cHeader(Text lines, pb::Format& format) {
  const Text names = Trim(TakeUntil(lines, '\n').substr(kHeader.size()));
  format.clear_columns();
  for (const std::string& name : Split(ReplaceAll(names, "\t", " "), " ")) {
    if (!name.empty()) format.add_columns(name);
  }
}

}  // namespace logmill
