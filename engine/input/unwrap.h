#pragma once

#include <string>
#include <vector>

#include "engine/input/byte_stream.h"

namespace logmill {

struct UnwrapOptions {
  std::string name;  // For errors.
  std::string encoding;
  bool containers;  // Whether to take the lines out of a container's log too.
};

struct Unwrapped {
  std::unique_ptr<PeekableStream> text;
  std::vector<std::string> wrappings;  // What was removed, outermost first.
};

// From a file's bytes to its lines in UTF-8: no compression, no byte-order mark, no leading NULs.
Unwrapped Unwrap(std::unique_ptr<ByteStream> bytes, const UnwrapOptions& options);

}  // namespace logmill
