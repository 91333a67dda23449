#include "common/error.h"

#include <cerrno>
#include <system_error>

namespace logmill {

void FailWithErrno(Failure kind, std::string_view subject) {
  const std::error_code cause(errno, std::generic_category());
  Fail(errno == EPIPE ? Failure::kClosedPipe : kind, "{}: {}", subject, cause.message());
}

}  // namespace logmill
