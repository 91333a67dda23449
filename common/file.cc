#include "common/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "common/ids.h"
#include "common/text.h"

namespace logmill {
namespace {

// Repeats `transfer(bytes done)` until all is done or the file ends.
template <typename Transfer>
size_t TransferAll(size_t size, Failure on_error, Text name, Transfer transfer) {
  size_t done = 0;
  while (done < size) {
    const ssize_t moved = transfer(done);
    if (moved == 0) break;
    if (moved > 0) {
      done += static_cast<size_t>(moved);
    } else if (errno != EINTR) {
      FailWithErrno(on_error, name);
    }
  }
  return done;
}

}  // namespace

File::File(int descriptor, std::string name, Failure on_error)
    : descriptor_(descriptor), name_(std::move(name)), on_error_(on_error) {
  if (descriptor_ < 0) FailWithErrno(on_error_, name_);
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      name_(std::move(other.name_)),
      on_error_(other.on_error_) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::Open(const Path& path, Failure if_unreadable) {
  std::string name = Printable(path.native());
  return {open(path.c_str(), O_RDONLY | O_CLOEXEC), std::move(name), if_unreadable};
}

File File::Create(const Path& path, mode_t mode) {
  std::string name = Printable(path.native());
  return {open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode), std::move(name),
          Failure::kSystem};
}

File File::Temporary(const Path& folder) {
  std::string path = folder / ".logmill-XXXXXX";
  std::string name = "a temporary file in " + Printable(folder.native());
  File file(mkostemp(path.data(), O_CLOEXEC), std::move(name), Failure::kSystem);
  unlink(path.c_str());
  return file;
}

File File::Duplicate(int descriptor, std::string name, Failure on_error) {
  return {fcntl(descriptor, F_DUPFD_CLOEXEC, 0), std::move(name), on_error};
}

File File::Called(Text name) && {
  name_ = Printable(name);
  return std::move(*this);
}

struct stat File::Stat() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) FailWithErrno(on_error_, name_);
  return status;
}

size_t File::Read(char* to, size_t size) {
  return TransferAll(size, on_error_, name_,
                     [&](size_t done) { return read(descriptor_, to + done, size - done); });
}

size_t File::ReadAt(char* to, size_t size, uint64_t offset) const {
  return TransferAll(size, on_error_, name_, [&](size_t done) {
    return pread(descriptor_, to + done, size - done, static_cast<off_t>(offset + done));
  });
}

void File::Write(Text text) {
  TransferAll(text.size(), on_error_, name_, [&](size_t done) {
    return write(descriptor_, text.data() + done, text.size() - done);
  });
}

void File::WriteAt(Text text, uint64_t offset) const {
  TransferAll(text.size(), on_error_, name_, [&](size_t done) {
    return pwrite(descriptor_, text.data() + done, text.size() - done,
                  static_cast<off_t>(offset + done));
  });
}

void File::Sync() {
  if (fsync(descriptor_) != 0) FailWithErrno(on_error_, name_);
}

void File::Close() {
  if (close(std::exchange(descriptor_, -1)) != 0) FailWithErrno(on_error_, name_);
}

std::string ReadFile(const Path& path, Failure if_unreadable) {
  constexpr size_t kStep = 64 << 10;
  File file = File::Open(path, if_unreadable);
  ByteBuffer content;
  while (const size_t size = file.Read(content.Reserve(kStep), kStep)) content.Grow(size);
  return std::string(content.text());
}

void WriteFile(const Path& path, Text text, mode_t mode) {
  File file = File::Create(path, mode);
  file.Write(text);
  file.Close();
}

void MakeFolders(const Path& path) {
  std::error_code error;
  if (!path.empty()) std::filesystem::create_directories(path, error);
  if (error) Fail(Failure::kSystem, "{}: {}", Printable(path.native()), error.message());
}

void MakePrivateFolder(const Path& path) {
  if (mkdir(path.c_str(), 0700) != 0)
    FailWithErrno(Failure::kSystem, Printable(path.parent_path().native()));
}

bool IsWithin(const Path& path, const Path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

File ClaimDataFolder(const Path& path) {
  MakeFolders(path);
  File folder = File::Open(path);
  if (flock(folder.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    Fail(Failure::kBadInput, "{}: another daemon is using this data folder", folder.name());
  }
  if (fchmod(folder.descriptor(), 0700) != 0) FailWithErrno(Failure::kSystem, folder.name());
  return folder;
}

Draft::Draft(const Path& target)
    : target_(target.has_filename() ? target : target.parent_path()),
      path_(target_.parent_path() / (kPrefix + RandomId())) {}

void Draft::Publish() {
  const std::string name = Printable(target_.native());
  if (rename(path_.c_str(), target_.c_str()) != 0) FailWithErrno(Failure::kSystem, name);
}

void Draft::Discard() const {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace logmill
