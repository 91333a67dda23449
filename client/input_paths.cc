#include "client/input_paths.h"

#include <fnmatch.h>
#include <glob.h>
#include <unistd.h>

#include <set>

#include "common/file.h"
#include "common/text.h"

namespace logmill {
namespace {

std::vector<std::string> Glob(const std::string& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  const auto stop_at_error = [](const char* /*path*/, int error) {
    return static_cast<int>(error != ENOENT && error != ENOTDIR);
  };
  const int status = glob(pattern.c_str(), GLOB_BRACE | GLOB_TILDE, stop_at_error, &found);
  if (status == GLOB_NOMATCH)
    Fail(Failure::kBadInput, "{}: no file matches this pattern", Printable(pattern));
  if (status != 0)
    Fail(Failure::kBadInput, "{}: a folder in this pattern cannot be read", Printable(pattern));
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

class Expander {
 public:
  explicit Expander(const pb::JobOptions& options) : options_(options) {}

  void AddInput(const std::string& input) {
    std::error_code ignored;
    const bool is_pattern =
        input.find_first_of("*?[{~") != Text::npos && !std::filesystem::exists(input, ignored);
    for (const std::string& path : is_pattern ? Glob(input) : std::vector{input}) Add(path, false);
  }

  std::vector<InputPath> Finish() && {
    std::set<Text> paths;
    for (const InputPath& file : files_) paths.insert(file.path);
    for (const Text path : paths) {
      const Text stem = path.substr(0, path.rfind('.'));
      const Text suffix = path.substr(stem.size());
      if ((suffix == ".gz" || suffix == ".bz2" || suffix == ".xz" || suffix == ".zst") &&
          paths.contains(stem)) {
        Fail(Failure::kBadInput, "{} and {} may be one log twice; leave one out with --exclude",
             Printable(stem), Printable(path));
      }
    }
    return std::move(files_);
  }

 private:
  void Add(const Path& path, bool in_folder) {
    if (IsExcluded(path)) return;
    struct stat status {};
    if ((path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) != 0) {
      if (errno == ELOOP && in_folder) return;
      FailWithErrno(Failure::kBadInput, Printable(path.native()));
    }
    const bool special = !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
    // This also ends a loop of links. A socket or pipe that nobody named is no log.
    if ((special && in_folder) || !seen_.emplace(status.st_dev, status.st_ino).second) return;
    if (S_ISDIR(status.st_mode)) return AddFolder(path);
    files_.push_back({path, special || path == "-"});
  }

  void AddFolder(const Path& folder) {
    std::error_code error;
    std::set<Path> entries;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
      const char first = entry.path().filename().native()[0];
      if (first != '.' && first != '_') entries.insert(entry.path());
    }
    if (error) Fail(Failure::kBadInput, "{}: {}", Printable(folder.native()), error.message());
    for (const Path& entry : entries) Add(entry, true);
  }

  // A glob may match the whole path, or any tail of it.
  [[nodiscard]] bool IsExcluded(const Path& path) const {
    return std::ranges::any_of(options_.exclude(), [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), path.c_str(), 0) == 0 ||
             fnmatch(("*/" + pattern).c_str(), path.c_str(), 0) == 0;
    });
  }

  const pb::JobOptions& options_;
  std::set<std::pair<dev_t, ino_t>> seen_;
  std::vector<InputPath> files_;
};

}  // namespace

std::vector<InputPath> ExpandInputs(const pb::JobOptions& options) {
  Expander expander(options);
  for (const std::string& input : options.input()) expander.AddInput(input);
  return std::move(expander).Finish();
}

}  // namespace logmill
