#include "engine/input/container_log.h"

#include <array>
#include <optional>

#include "common/text.h"
#include "engine/format/json_string.h"
#include "engine/format/vector_scan.h"
#include "engine/input/source.h"

namespace logmill {
namespace {

struct Entry {
  Text text;
  bool escaped;
  bool from_stderr;
  bool partial;
};

// {"log":"…\n","stream":"stdout","time":"…"}, always in that order.
std::optional<Entry> ReadDockerEntry(Text line) {
  constexpr Text kAfterText = R"(","stream":"std)";
  if (!TakePrefix(line, R"({"log":")") || !Trim(line).ends_with('}')) return std::nullopt;
  // The 's' of "std" is the line's last, unless attributes follow.
  constexpr size_t kBeforeS = kAfterText.rfind('s');
  size_t end = 0;
  for (Text before = line;;) {
    const auto* s = static_cast<const char*>(memrchr(before.data(), 's', before.size()));
    if (s == nullptr || (before = Between(line.data(), s)).size() < kBeforeS) return std::nullopt;
    end = before.size() - kBeforeS;
    if (line.substr(end).starts_with(kAfterText)) break;
  }

  Text text = line.substr(0, end);
  const bool whole = text.ends_with("\\n") && !IsEscaped(text, text.size() - 2);
  if (whole) text.remove_suffix(2);
  return Entry{text, true, line.substr(end + kAfterText.size()).starts_with("err"), !whole};
}

// 2024-03-05T10:00:11.123456789Z stdout F …
std::optional<Entry> ReadCriEntry(Text line) {
  const Text time = TakeUntil(line, ' ');
  const Text stream = TakeUntil(line, ' ');
  Text tags = TakeUntil(line, ' ');
  const Text tag = TakeUntil(tags, ':');
  if (time.size() < 20 || time[10] != 'T' || (stream != "stdout" && stream != "stderr") ||
      (tag != "F" && tag != "P")) {
    return std::nullopt;
  }
  return Entry{line, false, stream == "stderr", tag == "P"};
}

Text WithoutLineEnd(Text line) {
  while (line.ends_with('\n') || line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

class ContainerStream final : public RefilledStream {
 public:
  explicit ContainerStream(std::unique_ptr<PeekableStream> in) : in_(std::move(in)) {}

 private:
  void Refill(ByteBuffer& lot, size_t size) override {
    while (lot.size() < size && UnwrapLines(lot)) {
    }
  }

  bool UnwrapLines(ByteBuffer& out) {
    constexpr size_t kWindow = 64 << 10;  // So that the text stays in the cache.
    const Text window = in_->Peek(kWindow).substr(0, kWindow);
    const size_t count = FindLineEnds(window, line_ends_);
    if (count == 0) return UnwrapLongOrLastLine(out);
    size_t begin = 0;
    for (const uint32_t end : std::span(line_ends_).first(count)) {
      UnwrapLine(window.substr(begin, end + 1 - begin), out);
      begin = end + 1;
    }
    in_->Skip(begin);
    return true;
  }

  bool UnwrapLongOrLastLine(ByteBuffer& out) {
    const Text ahead = in_->Peek(kKeptOfLongLine);
    if (ahead.empty()) {
      for (ByteBuffer& unfinished : pieces_) {
        if (unfinished.size() == 0) continue;
        out.Append(Take(unfinished));
        out.Append('\n');
      }
      return false;
    }
    const Text line = ahead.substr(0, std::min(ahead.find('\n'), ahead.size() - 1) + 1);
    UnwrapLine(line, out);
    in_->Skip(line.size());
    return true;
  }

  void UnwrapLine(Text line, ByteBuffer& out) {
    const Text text = WithoutLineEnd(line);
    std::optional<Entry> entry = ReadDockerEntry(text);
    if (!entry) entry = ReadCriEntry(text);
    // Anything else goes on as it is, to be accounted for.
    entry ? Add(*entry, out) : out.Append(line);
  }

  void Add(const Entry& entry, ByteBuffer& out) {
    ByteBuffer& earlier = pieces_[entry.from_stderr ? 1 : 0];
    const bool too_long = earlier.size() >= kKeptOfLongLine;
    if (!entry.partial) out.Append(Take(earlier));
    ByteBuffer& line = entry.partial ? earlier : out;
    char* to = line.Reserve(entry.text.size());
    if (!too_long) line.EndAt(entry.escaped ? UnescapeJson(entry.text, to) : Copy(entry.text, to));
    out.Append('\n');
  }

  // The text lasts until the buffer is written again.
  static Text Take(ByteBuffer& buffer) {
    const Text text = buffer.text();
    buffer.Clear();
    return text;
  }

  std::unique_ptr<PeekableStream> in_;
  std::vector<uint32_t> line_ends_;
  std::array<ByteBuffer, 2> pieces_;  // Those of stdout and stderr interleave.
};

}  // namespace

Text DetectContainer(PeekableStream& stream) {
  constexpr int kLinesTried = 10;
  constexpr size_t kLargestSample = 32 << 10;  // The runtimes write pieces of 16 KiB.
  size_t seen = 0;
  for (int i = 0; i < kLinesTried; ++i) {
    Text ahead = stream.Peek(0);
    if (ahead.find('\n', seen) == Text::npos) ahead = stream.Peek(kLargestSample);
    if (seen >= ahead.size()) break;
    const Text whole = ahead.substr(seen, ahead.find('\n', seen) - seen);
    seen += whole.size() + 1;
    const Text line = WithoutLineEnd(whole);
    if (ReadDockerEntry(line)) return "docker";
    if (ReadCriEntry(line)) return "cri";
  }
  return {};
}

std::unique_ptr<ByteStream> UnwrapContainer(std::unique_ptr<PeekableStream> stream) {
  return std::make_unique<ContainerStream>(std::move(stream));
}

}  // namespace logmill
