#include "engine/input/unwrap.h"

#include "common/error.h"
#include "common/text.h"
#include "engine/input/container_log.h"
#include "engine/input/decompress.h"
#include "engine/input/transcode.h"

namespace logmill {
namespace {

constexpr size_t kMaxCompressions = 4;
// One read that serves all the looks below, and a probe's sample too.
constexpr size_t kFirstLook = 9 << 10;

void SkipLeadingNuls(PeekableStream& text) {
  for (Text ahead; (ahead = text.Peek(8 << 10)).starts_with('\0');) {
    text.Skip(std::min(ahead.find_first_not_of('\0'), ahead.size()));
  }
}

}  // namespace

Unwrapped Unwrap(std::unique_ptr<ByteStream> bytes, const UnwrapOptions& options) {
  Unwrapped result{std::make_unique<PeekableStream>(std::move(bytes)), {}};
  std::unique_ptr<PeekableStream>& stream = result.text;
  stream->Peek(kFirstLook);
  const auto wrapped = [&](Text name, std::unique_ptr<ByteStream> inner) {
    result.wrappings.emplace_back(name);
    return std::make_unique<PeekableStream>(std::move(inner));
  };

  for (Text name; result.wrappings.size() < kMaxCompressions &&
                  !(name = DetectCompression(*stream)).empty();) {
    stream = wrapped(name, Decompress(std::move(stream), options.name));
  }
  const std::string marked = MarkedEncoding(*stream);
  if (const std::string& name = marked.empty() ? options.encoding : marked;
      !name.empty() && name != "UTF-8") {
    stream = wrapped(name, Transcode(std::move(stream), name));
  }
  SkipLeadingNuls(*stream);
  if (stream->Peek(3).starts_with(kByteOrderMark)) stream->Skip(kByteOrderMark.size());
  const Text container = options.containers ? DetectContainer(*stream) : "";
  if (!container.empty()) stream = wrapped(container, UnwrapContainer(std::move(stream)));
  return result;
}

}  // namespace logmill
