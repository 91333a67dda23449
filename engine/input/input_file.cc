#include "engine/input/input_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/text.h"
#include "engine/format/batch_reader.h"
#include "engine/input/container_log.h"
#include "engine/input/decompress.h"
#include "engine/input/file_source.h"
#include "engine/input/stream_source.h"
#include "engine/input/transcode.h"

namespace logmill {
namespace {

constexpr size_t kFirstSample = 8 << 10;
constexpr size_t kLargestSample = 8 << 20;
constexpr Text kByteOrderMark = "\xEF\xBB\xBF";

class PipeStream final : public ByteStream {
 public:
  explicit PipeStream(File file) : file_(std::move(file)) {
    fcntl(file_.descriptor(), F_SETPIPE_SZ, 1 << 20);  // Fewer wake-ups, if it is allowed.
  }
  size_t Read(char* to, size_t size) override { return file_.Read(to, size); }

 private:
  File file_;
};

// The lines among the first `size` bytes, or all of them if that is all there is.
Text WholeLines(PeekableStream& text, size_t size) {
  const Text ahead = text.Peek(size + 1);
  return ahead.size() <= size ? ahead : ahead.substr(0, ahead.rfind('\n', size) + 1);
}

void SkipLeadingNuls(PeekableStream& text) {
  for (Text ahead; (ahead = text.Peek(kFirstSample)).starts_with('\0');) {
    text.Skip(std::min(ahead.find_first_not_of('\0'), ahead.size()));
  }
}

bool IsArchive(Text head) {
  constexpr size_t kTarMark = 257;
  return head.starts_with("PK\x03\x04") ||
         (head.size() > kTarMark && head.substr(kTarMark).starts_with("ustar") && head[99] == '\0');
}

}  // namespace

InputFile::InputFile(const std::string& path, const FormatDetector& detector, Options options)
    : path_(path), options_(std::move(options)) {
  File file = path == "-" ? File::Duplicate(STDIN_FILENO, "standard input", Failure::kBadInput)
                          : File::Open(path, Failure::kBadInput);
  const struct stat status = file.Stat();
  // Files in /proc claim to be empty, and someone may have read the start of standard input.
  const bool seekable =
      S_ISREG(status.st_mode) && status.st_size > 0 && lseek(file.descriptor(), 0, SEEK_CUR) == 0;
  std::unique_ptr<ByteStream> bytes;
  if (seekable) {
    const PinnedFile& pinned = file_.emplace(std::move(file));
    first_line_ = options_.encoding.empty() ? pinned.FirstData() : 0;
    if (first_line_ < 4) first_line_ = 0;  // The NULs of a wide encoding.
    bytes = pinned.StreamFrom(first_line_);
  } else {
    bytes = std::make_unique<PipeStream>(std::move(file));
  }

  std::unique_ptr<PeekableStream> text = Unwrap(std::move(bytes), wrappings_);
  Probe(*text, detector);
  if (!file_) {
    if (!is_empty_) pipe_ = std::move(text);
  } else if (!options_.hold_open && path != "-") {
    file_ = file_->Closed();
  }
}

std::unique_ptr<PeekableStream> InputFile::Unwrap(std::unique_ptr<ByteStream> bytes,
                                                  std::vector<std::string>& wrappings) const {
  constexpr size_t kMaxCompressions = 4;
  auto stream = std::make_unique<PeekableStream>(std::move(bytes));
  const auto wrap = [&](Text name, std::unique_ptr<ByteStream> inner) {
    wrappings.emplace_back(name);
    stream = std::make_unique<PeekableStream>(std::move(inner));
  };

  for (Text name;
       wrappings.size() < kMaxCompressions && !(name = DetectCompression(*stream)).empty();) {
    wrap(name, Decompress(std::move(stream), Printable(path_)));
  }
  if (IsArchive(stream->Peek(512))) {
    Fail(Failure::kBadInput, "{}: this is a zip or tar archive; unpack it first", Printable(path_));
  }
  const std::string marked = MarkedEncoding(*stream);
  if (const std::string& name = marked.empty() ? options_.encoding : marked;
      !name.empty() && name != "UTF-8") {
    wrap(name, Transcode(std::move(stream), name));
  }
  SkipLeadingNuls(*stream);
  if (stream->Peek(3).starts_with(kByteOrderMark)) stream->Skip(kByteOrderMark.size());
  // Long enough for the 16 KiB pieces that the runtimes write.
  const Text container =
      options_.as_plain_text ? "" : DetectContainer(stream->Peek(4 * kFirstSample));
  if (!container.empty()) wrap(container, UnwrapContainer(std::move(stream)));
  return stream;
}

void InputFile::Probe(PeekableStream& text, const FormatDetector& detector) {
  const Text head = text.Peek(kFirstSample).substr(0, kFirstSample);
  if (!options_.as_plain_text && !Contains(head, "\n") && Contains(Trim(head), "\r")) {
    Fail(Failure::kBadInput, "{}: its lines end in a lone CR; read it through: tr '\\r' '\\n'",
         Printable(path_));
  }
  is_empty_ = head.empty();
  is_error_log_ = IsErrorLog(head);

  const bool in_container = IndexOf(wrappings_, "docker") || IndexOf(wrappings_, "cri");
  ByteBuffer sample;
  Detection detection;
  for (size_t size = kFirstSample;; size *= 32) {
    const bool all = size >= kLargestSample || text.Peek(size + 1).size() <= size;
    sample = ByteBuffer(WholeLines(text, size));
    if (sample.size() == 0 && !all) continue;
    detection =
        WithContext(Printable(path_), [&] { return detector.Detect(sample.text(), in_container); });
    if (detection.sure || all || is_error_log_) break;
  }
  recognised_ = detection.sure;
  format_ = std::make_shared<pb::Format>(std::move(detection.format));
  SampleEnd(sample);
  sampled_fields_ = SampledFields(*format_, sample.text());
}

// A format may have gained fields since the file was started.
void InputFile::SampleEnd(ByteBuffer& sample) const {
  if (!file_ || !Whole(1).local().has_length() || file_->size() < sample.size() + kFirstSample)
    return;
  ByteBuffer end;
  file_->Append(file_->size() - kFirstSample, kFirstSample, end);
  Text lines = end.text();
  TakeUntil(lines, '\n');
  sample.Append(lines);
}

std::optional<uint64_t> InputFile::plain_size() const {
  return file_ && wrappings_.empty() ? std::optional(file_->size()) : std::nullopt;
}

pb::Extent InputFile::Whole(size_t piece_size) const {
  pb::Extent extent;
  extent.set_path(path_);
  *extent.mutable_format() = *format_;
  extent.mutable_local()->set_piece_size(piece_size);
  // In W3C and CSV, what a line means depends on the lines before it.
  const std::optional<uint64_t> size = plain_size();
  if (size && !format_->directives() && format_->parser() != pb::Format::CSV) {
    extent.mutable_local()->set_offset(first_line_);
    extent.mutable_local()->set_length(*size - first_line_);
  }
  return extent;
}

std::unique_ptr<Source> InputFile::Open(const pb::Extent::Local& extent) {
  if (file_ && extent.has_length()) {
    const FileSource::Range range{first_line_, extent.offset(), extent.offset() + extent.length(),
                                  extent.piece_size()};
    return std::make_unique<FileSource>(file_->Reopened(path_), range, format_);
  }
  const auto open = [this]() -> std::unique_ptr<ByteStream> {
    if (!file_) return std::move(pipe_);
    std::vector<std::string> wrappings;
    return Unwrap(file_->Reopened(path_).StreamFrom(first_line_), wrappings);
  };
  return std::make_unique<StreamSource>(open, Printable(path_), format_, extent.piece_size());
}

}  // namespace logmill
