#include "engine/input/container_log.h"

#include <array>
#include <optional>

#include "common/text.h"
#include "engine/format/json_string.h"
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
  if (!TakePrefix(line, R"({"log":")") || !line.ends_with('}')) return std::nullopt;
  const size_t end = line.rfind(kAfterText);
  if (end == Text::npos) return std::nullopt;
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

Text WithoutCr(Text line) { return line.substr(0, line.find_last_not_of('\r') + 1); }

class ContainerStream final : public ByteStream {
 public:
  explicit ContainerStream(std::unique_ptr<PeekableStream> in) : in_(std::move(in)) {}

  size_t Read(char* to, size_t size) override {
    if (given_ == out_.size()) {
      out_.Clear();
      given_ = 0;
      while (out_.size() < size && UnwrapLine()) {
      }
    }
    const Text text = out_.text().substr(given_, size);
    Copy(text, to);
    given_ += text.size();
    return text.size();
  }

 private:
  bool UnwrapLine() {
    Text ahead = in_->Peek(0);
    size_t newline = ahead.find('\n');
    if (newline == Text::npos) newline = (ahead = in_->Peek(kKeptOfLongLine)).find('\n');
    if (ahead.empty()) {
      for (ByteBuffer& unfinished : pieces_) {
        if (unfinished.size() > 0) EndLine(unfinished);
      }
      return false;
    }
    const Text line = ahead.substr(0, newline);
    in_->Skip(std::min(line.size() + 1, ahead.size()));

    std::optional<Entry> entry = ReadDockerEntry(WithoutCr(line));
    if (!entry) entry = ReadCriEntry(WithoutCr(line));
    if (entry) {
      Add(*entry);
    } else {  // It goes on as it is, to be accounted for.
      out_.Append(line);
      if (newline != Text::npos) out_.Append('\n');
    }
    return true;
  }

  void Add(const Entry& entry) {
    ByteBuffer& line = pieces_[entry.from_stderr ? 1 : 0];
    if (line.size() < kKeptOfLongLine) {
      char* to = line.Reserve(entry.text.size());
      line.EndAt(entry.escaped ? UnescapeJson(entry.text, to) : Copy(entry.text, to));
    }
    if (entry.partial) {
      out_.Append('\n');
    } else {
      EndLine(line);
    }
  }

  void EndLine(ByteBuffer& line) {
    out_.Append(line.text());
    out_.Append('\n');
    line.Clear();
  }

  std::unique_ptr<PeekableStream> in_;
  std::array<ByteBuffer, 2> pieces_;  // Those of stdout and stderr interleave.
  ByteBuffer out_;
  size_t given_ = 0;
};

}  // namespace

Text DetectContainer(Text sample) {
  constexpr int kLinesTried = 10;
  for (int i = 0; i < kLinesTried && !sample.empty(); ++i) {
    const Text line = WithoutCr(TakeUntil(sample, '\n'));
    if (ReadDockerEntry(line)) return "docker";
    if (ReadCriEntry(line)) return "cri";
  }
  return {};
}

std::unique_ptr<ByteStream> UnwrapContainer(std::unique_ptr<PeekableStream> stream) {
  return std::make_unique<ContainerStream>(std::move(stream));
}

}  // namespace logmill
