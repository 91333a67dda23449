#include "engine/input/input_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/text.h"
#include "engine/format/record_reader.h"
#include "engine/input/extents.h"
#include "engine/input/file_source.h"
#include "engine/input/stream_source.h"

namespace logmill {
namespace {

constexpr int kDeepestSearch = 2;  // Folders below the one in which a renamed file was.

class FileStream final : public ByteStream {
 public:
  explicit FileStream(File file) : file_(std::move(file)) {
    fcntl(file_.descriptor(), F_SETPIPE_SZ, 1 << 20);  // Fewer wake-ups, if it is a pipe.
  }
  size_t Read(char* to, size_t size) override { return file_.Read(to, size); }

 private:
  File file_;
};

// Files in /proc claim to be empty, and someone may have read the start of standard input.
bool CanPin(const File& file) {
  const struct stat status = file.Stat();
  if (!S_ISREG(status.st_mode) || lseek(file.descriptor(), 0, SEEK_CUR) != 0) return false;
  char first = 0;
  return status.st_size > 0 || file.ReadAt(&first, 1, 0) == 0 || file.Stat().st_size > 0;
}

bool IsPinned(const struct stat& status, const pb::Pin& pin) {
  return status.st_dev == pin.device() && status.st_ino == pin.inode();
}

std::optional<std::string> FindPinned(const pb::Pin& pin, const std::vector<std::string>& folders) {
  namespace fs = std::filesystem;
  for (const std::string& folder : folders) {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(
             folder, fs::directory_options::skip_permission_denied, error);
         !error && entry != fs::end(entry); entry.increment(error)) {
      if (entry.depth() == kDeepestSearch) entry.disable_recursion_pending();
      if (struct stat status{}; lstat(entry->path().c_str(), &status) == 0 && IsPinned(status, pin))
        return entry->path();
    }
  }
  return std::nullopt;
}

}  // namespace

File OpenInput(const std::string& path) {
  return path == "-" ? File::Duplicate(STDIN_FILENO, "standard input", Failure::kBadInput)
                     : File::Open(path, Failure::kBadInput);
}

File OpenAgain(const std::string& path, const pb::Pin& pin, const FileOpener& open,
               const std::vector<std::string>& elsewhere) {
  constexpr int kTries = 10;  // It may be renamed again between being found and being opened.
  const auto leads_to_it = [&](const std::string& place) {
    struct stat status {};
    return stat(place.c_str(), &status) == 0 && IsPinned(status, pin);
  };
  std::vector<std::string> folders = {Path(path).has_parent_path() ? Path(path).parent_path()
                                                                   : "."};
  folders.insert(folders.end(), elsewhere.begin(), elsewhere.end());
  for (int tries = 0; tries < kTries; ++tries) {
    const std::optional<std::string> place = leads_to_it(path) ? path : FindPinned(pin, folders);
    if (!place) continue;
    try {
      if (File file = open(*place); IsPinned(file.Stat(), pin)) return std::move(file).Called(path);
    } catch (const Error&) {
      if (leads_to_it(*place)) throw;
    }
  }
  return open(path);  // This or its pin says what became of it.
}

std::unique_ptr<ByteStream> StreamOf(File file) {
  return std::make_unique<FileStream>(std::move(file));
}

std::unique_ptr<Source> OpenPinned(const PinnedFile& file, const pb::Extent& extent) {
  const pb::Extent::Local& local = extent.local();
  if (!LiesInItsFile(extent))
    Fail(Failure::kBadInput, "{}: the plan names bytes outside the file", Printable(extent.path()));
  const size_t piece_size = std::clamp<uint64_t>(local.piece_size(), 1, kDefaultPieceSize);
  if (!local.has_length()) {
    return OpenFromStart([file, first = local.first_line()] { return file.StreamFrom(first); },
                         extent, piece_size);
  }
  const FileSource::Range range{local.first_line(), local.offset(), local.offset() + local.length(),
                                piece_size};
  return std::make_unique<FileSource>(file, range, std::make_shared<pb::Format>(extent.format()));
}

InputFile::InputFile(const std::string& path, File file, const FormatDetector& detector,
                     bool lists_fields, ProbeTable& table) {
  pb::ProbedFile probed;
  const UnwrapOptions options = UnwrapOptionsOf(path, detector.options());
  pb::Extent::Local local;
  local.set_piece_size(kDefaultPieceSize);
  if (CanPin(file)) {
    PinnedFile& pinned = *(file_ = std::make_unique<PinnedFile>(std::move(file)));
    const uint64_t first_data = options.encoding.empty() ? pinned.FirstData() : 0;
    local.set_first_line(first_data < 4 ? 0 : first_data);  // A wide encoding's mark has NULs too.
    const EndReader read_end = [&] {
      ByteBuffer end;
      if (pinned.size() > kSampleSize) pinned.Append(pinned.size() - kSampleSize, kSampleSize, end);
      return end;
    };
    probed = Probe(path, Unwrap(pinned.StreamFrom(local.first_line()), options), read_end, detector,
                   lists_fields);
    const bool is_text = probed.wrappings_size() == (IsInContainer(probed) ? 1 : 0);
    probed.set_unfinished(is_text && !probed.is_empty() && !probed.is_error_log() &&
                          pinned.DropUnfinishedLine(IsWebLog(probed.format())));
    if (pinned.size() <= local.first_line()) probed.set_is_empty(true);
    pin_ = std::make_unique<pb::Pin>(*local.mutable_pin() = pinned.pin());
    if (probed.wrappings().empty()) probed.set_plain_size(pinned.size());
    if (probed.has_plain_size() && CanStartAnywhere(probed.format())) {
      local.set_offset(local.first_line());
      local.set_length(pinned.size() - local.first_line());
    }
  } else {
    Unwrapped pipe = Unwrap(StreamOf(std::move(file)), options);
    probed = Probe(path, pipe, {}, detector);
    if (!probed.is_empty()) pipe_ = std::move(pipe.text);
  }
  *probed.mutable_extents(0)->mutable_local() = local;
  if (probed.is_empty()) probed.clear_extents();
  probed_ = std::make_unique<SharedProbe>(table.Share(std::move(probed)));
}

SharedProbe InputFile::TakeProbed() {
  ForgetHead();
  pin_.reset();
  return std::move(*std::exchange(probed_, nullptr));
}

void InputFile::LetGo() {
  if (path() != "-") file_.reset();
}

std::unique_ptr<Source> InputFile::Open(const pb::Extent& extent) {
  const pb::Extent::Local& local = extent.local();
  if (local.has_pin())
    return OpenPinned(
        file_ ? *file_ : PinnedFile(OpenAgain(extent.path(), local.pin(), OpenInput), local.pin()),
        extent);
  return std::make_unique<StreamSource>(
      [this](const Observer& observe) { return Observed(std::move(pipe_), observe); },
      Printable(extent.path()), std::make_shared<pb::Format>(extent.format()), local.piece_size());
}

}  // namespace logmill
