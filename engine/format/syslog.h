#pragma once

#include <optional>

#include "common/bytes.h"

namespace logmill {

// The message behind a syslog prefix: the classic one, rsyslog's with an ISO time, or RFC 5424's.
// Also behind the `web-1  | ` of Docker Compose.
std::optional<Text> SyslogMessage(Text line);

}  // namespace logmill
