#include "client/output/output_folders.h"

#include <unistd.h>

#include "common/text.h"

namespace logmill {

namespace fs = std::filesystem;

Path Normalised(const Path& folder) {
  const Path path = fs::weakly_canonical(fs::absolute(folder));
  return path.has_filename() ? path : path.parent_path();
}

void CheckFolderIsFree(const Path& folder) {
  const std::string name = Printable(folder.native());
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(folder, ignored))) {
    Fail(Failure::kBadInput, "{}: the output folder exists already; remove it, or choose another",
         name);
  }
  Path above = fs::absolute(folder);
  while (!fs::exists(above, ignored) && above.has_relative_path()) above = above.parent_path();
  if (access((above / "").c_str(), W_OK | X_OK) != 0)
    FailWithErrno(Failure::kBadInput, name + ": cannot make this folder");
}

OutputFolders::OutputFolders(const std::vector<Path>& folders) {
  for (const Path& folder : folders) drafts_[Normalised(folder)];
  // In this order, a folder comes right before those inside it.
  for (auto& [folder, draft] : drafts_) {
    const auto is_inside = [&target = folder](const Outermost& outer) {
      return *target.lexically_relative(outer.target).begin() != "..";
    };
    if (outermost_.empty() || !is_inside(outermost_.back())) outermost_.emplace_back(folder);
    draft = (outermost_.back().draft.path() / folder.lexically_relative(outermost_.back().target))
                .lexically_normal();
    MakeFolders(draft);
  }
}

void OutputFolders::Publish() {
  for (const Outermost& folder : outermost_) CheckFolderIsFree(folder.target);
  for (Outermost& folder : outermost_) folder.draft.Publish();
}

}  // namespace logmill
