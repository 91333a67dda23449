// The `#Fields:` lines of W3C extended logs, as IIS and CloudFront write them.
#pragma once

#include "common/bytes.h"

namespace logmill {
namespace pb {
class Format;
}

// The offset of the next line from `from` on that names the columns, or npos.
size_t FindW3cHeader(Text lines, size_t from);

// Sets the columns of `format` by the header that `lines` start with.
void ApplyW3cHeader(Text lines, pb::Format& format);

}  // namespace logmill
