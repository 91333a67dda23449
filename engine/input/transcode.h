#pragma once

#include <memory>
#include <string>

#include "engine/input/byte_stream.h"

namespace logmill {

// The encoding that a byte-order mark announces; empty without one.
std::string MarkedEncoding(PeekableStream& stream);

// Turns `encoding`, by any name that ICU knows, into UTF-8. Bytes that mean nothing in it become
// `\xNN`, so that different values stay different.
std::unique_ptr<ByteStream> Transcode(std::unique_ptr<PeekableStream> stream,
                                      const std::string& encoding);

}  // namespace logmill
