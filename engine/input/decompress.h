#pragma once

#include <memory>
#include <string>

#include "engine/input/byte_stream.h"

namespace logmill {

// "gzip", "bzip2", "xz" or "zstd", by the first bytes; empty if they are none of these.
Text DetectCompression(PeekableStream& stream);

// Reads every member of a compressed file. A cut or corrupt one throws an error under `name`.
std::unique_ptr<ByteStream> Decompress(std::unique_ptr<PeekableStream> stream, std::string name);

}  // namespace logmill
