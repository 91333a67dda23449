#include "worker/own_logs.h"

#include <fnmatch.h>

#include <map>

#include "common/store_path.h"
#include "common/text.h"
#include "engine/input/snapshot.h"
#include "engine/input/writers.h"
#include "worker/file_identity.h"

namespace logmill {
namespace {

namespace fs = std::filesystem;

std::string EscapedForGlob(Text path) {
  std::string escaped;
  for (const char c : path)
    escaped += Contains("*?[{}\\~", Text(&c, 1)) ? std::string{'\\', c} : std::string{c};
  return escaped;
}

}  // namespace

std::optional<std::vector<std::string>> PartsBelow(const std::string& allowed,
                                                   const std::string& pattern) {
  std::vector<std::string> parts = PartsOf(pattern);
  for (const std::string& folder : PartsOf(allowed)) {
    if (parts.empty()) break;
    if (parts[0] != folder && fnmatch(parts[0].c_str(), folder.c_str(), FNM_PERIOD) != 0)
      return std::nullopt;
    parts.erase(parts.begin());
  }
  return parts;
}

OwnLogs::OwnLogs(std::string worker, const std::vector<std::string>& allowed)
    : worker_(std::move(worker)) {
  for (const std::string& folder : allowed) {
    // One that the worker may not look into yet fails only the jobs that read it.
    if (std::error_code error;
        !fs::is_directory(folder, error) && error != std::errc::permission_denied)
      Fail(Failure::kUsage, "--allow {}: there is no such folder", Printable(folder));
    allowed_.push_back(fs::absolute(folder).lexically_normal());
  }
}

// A part at a time, so that not even names are read from a folder outside.
std::vector<std::string> OwnLogs::Matches(const std::string& pattern) const {
  std::vector<std::string> all;
  for (const std::string& folder : allowed_) {
    const std::optional<std::vector<std::string>> parts = PartsBelow(folder, pattern);
    if (!parts) continue;
    std::vector<std::string> matches = {folder};
    for (const std::string& part : *parts) {
      for (const std::string& above : std::exchange(matches, {})) {
        CheckInside(above, above);
        std::ranges::move(Glob(Path(EscapedForGlob(above)) / ("./" + part)),
                          std::back_inserter(matches));
      }
      for (std::string& match : matches) match = ReplaceAll(match, "/./", "/");
    }
    std::ranges::move(matches, std::back_inserter(all));
  }
  if (all.empty()) Fail(Failure::kBadInput, "no file matches {}", Printable(pattern));
  return all;
}

void OwnLogs::CheckInside(const std::string& path, const std::string& name) const {
  std::error_code error;
  const Path real = fs::canonical(path, error);
  if (!error) CheckRealPath(real, name);  // Otherwise whoever opens it says why it cannot be read.
}

void OwnLogs::CheckRealPath(const Path& real, const std::string& name) const {
  std::error_code error;
  const auto holds = [&](const std::string& folder) {
    const Path root = fs::canonical(folder, error);
    return !error && IsWithin(real, root);
  };
  if (std::ranges::none_of(allowed_, holds))
    Fail(Failure::kBadInput, "{}: this leads outside the --allow folders", Printable(name));
}

// A link may change between a check and the opening, so what counts is the file that was opened.
File OwnLogs::OpenInside(const std::string& path) const {
  CheckInside(path, path);
  if (std::error_code ignored; fs::is_other(path, ignored))
    Fail(Failure::kBadInput, "{}: not a regular file", Printable(path));
  File file = File::Open(path, Failure::kBadInput);
  const Path opened = fmt::format("/proc/self/fd/{}", file.descriptor());
  if (file.Stat().st_nlink == 0) Fail(Failure::kBadInput, "{}: the file was removed", file.name());
  CheckRealPath(fs::read_symlink(opened), path);
  return file;
}

std::vector<pb::ProbedFile> OwnLogs::Probe(const pb::ProbeRequest& request) const {
  const Lister list = [&] {
    pb::JobOptions reading = request.reading();
    reading.clear_input();
    for (const std::string& pattern : request.reading().input()) {
      for (const std::string& match : Matches(pattern)) reading.add_input(match);
    }
    return ExpandInputs(reading, [this](const std::string& path) { CheckInside(path, path); });
  };
  // By inode, since a file may have another name by the time that the snapshot is whole.
  std::map<std::pair<uint64_t, uint64_t>, std::pair<std::string, bool>> identities;
  const FileOpener open = [&](const std::string& path) {
    File file = OpenInside(path);
    const struct stat status = file.Stat();
    identities[{status.st_dev, status.st_ino}] = {IdentityOf(file), IsOnNetwork(file)};
    return file;
  };
  const FormatDetector detector(request.reading());
  ThreadPool this_thread(1);
  std::vector<pb::ProbedFile> files;
  for (const auto& file : TakeSnapshot({list, open, detector}, ListPatiently(list), this_thread)) {
    if (file->pin() == nullptr)
      Fail(Failure::kBadInput, "{}: not a regular file", Printable(file->path()));
    pb::ProbedFile& probed = files.emplace_back(file->probed().Whole());
    const auto& [identity, on_network] = identities[{file->pin()->device(), file->pin()->inode()}];
    probed.clear_head();
    probed.set_worker(worker_);
    probed.set_identity(identity);
    probed.set_on_network(on_network);
    for (pb::Extent& extent : *probed.mutable_extents())
      extent.mutable_local()->set_worker(worker_);
  }
  return files;
}

std::unique_ptr<Source> OwnLogs::Open(const pb::Extent& extent) const {
  const std::string name = worker_ + ":" + extent.path();
  File file = WithContext(worker_, [&] {
    CheckInside(extent.path(), extent.path());
    const Path folder = Path(extent.path()).parent_path();
    CheckInside(folder, extent.path());
    const FileOpener open = [this](const std::string& path) { return OpenInside(path); };
    return OpenAgain(extent.path(), extent.local().pin(), open, allowed_);
  });
  return OpenPinned(PinnedFile(std::move(file).Called(name), extent.local().pin()), extent);
}

}  // namespace logmill
