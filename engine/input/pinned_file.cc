#include "engine/input/pinned_file.h"

#include <unistd.h>

namespace logmill {
namespace {

std::pair<dev_t, ino_t> IdentityOf(const File& file) {
  const struct stat status = file.Stat();
  return {status.st_dev, status.st_ino};
}

[[noreturn]] void FailAsChanged(const File& file, Text how) {
  Fail(Failure::kBadInput, "{}: the file was {} while the job read it; run the job again",
       file.name(), how);
}

}  // namespace

class PinnedFile::Stream final : public ByteStream {
 public:
  Stream(PinnedFile file, uint64_t offset) : file_(std::move(file)), offset_(offset) {}

  size_t Read(char* to, size_t size) override {
    const size_t read = file_.ReadAt(to, size, offset_);
    offset_ += read;
    if (read == 0) file_.CheckUnchanged();
    return read;
  }

 private:
  PinnedFile file_;
  uint64_t offset_;
};

PinnedFile::PinnedFile(File file)
    : file_(std::make_shared<File>(std::move(file))),
      identity_(IdentityOf(*file_)),
      size_(static_cast<uint64_t>(file_->Stat().st_size)),
      fingerprint_(Fingerprint()) {}

PinnedFile PinnedFile::Closed() const {
  PinnedFile closed = *this;
  closed.file_.reset();
  return closed;
}

PinnedFile PinnedFile::Reopened(const Path& path) const {
  PinnedFile open = *this;
  if (!open.file_) {
    open.file_ = std::make_shared<File>(File::Open(path, Failure::kBadInput));
    if (IdentityOf(*open.file_) != identity_) FailAsChanged(*open.file_, "replaced");
  }
  return open;
}

size_t PinnedFile::ReadAt(char* to, size_t size, uint64_t offset) const {
  size = std::min(size, size_ - std::min(offset, size_));
  if (file_->ReadAt(to, size, offset) < size) FailAsChanged(*file_, "truncated");
  return size;
}

void PinnedFile::Append(uint64_t offset, size_t size, ByteBuffer& to) const {
  to.Grow(ReadAt(to.Reserve(size), size, offset));
}

uint64_t PinnedFile::FirstData() const {
  const off_t after_hole = lseek(file_->descriptor(), 0, SEEK_DATA);
  ByteBuffer bytes;
  size_t step = 16;
  for (auto offset = static_cast<uint64_t>(std::max<off_t>(after_hole, 0)); offset < size_;) {
    bytes.Clear();
    Append(offset, std::exchange(step, 256 << 10), bytes);
    const size_t at = bytes.text().find_first_not_of('\0');
    if (at != Text::npos) return offset + at;
    offset += bytes.size();
  }
  return size_;
}

size_t PinnedFile::Fingerprint() const {
  constexpr size_t kEdge = 256;
  ByteBuffer edges;
  Append(0, kEdge, edges);
  Append(size_ - std::min(size_, kEdge), kEdge, edges);
  return std::hash<Text>()(edges.text());
}

void PinnedFile::CheckUnchanged() const {
  if (Fingerprint() != fingerprint_) FailAsChanged(*file_, "rewritten");
}

std::unique_ptr<ByteStream> PinnedFile::StreamFrom(uint64_t offset) const {
  return std::make_unique<Stream>(*this, offset);
}

}  // namespace logmill
