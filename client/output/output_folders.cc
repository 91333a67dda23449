#include "client/output/output_folders.h"

#include <unistd.h>

#include "client/command.h"
#include "client/put.h"
#include "common/store_path.h"
#include "common/text.h"

namespace logmill {

namespace fs = std::filesystem;

Path Normalised(const Path& folder) {
  if (IsInStore(folder.native())) return "store:" + StorePathOf(folder.native());
  const Path path = fs::weakly_canonical(fs::absolute(folder));
  return path.has_filename() ? path : path.parent_path();
}

void CheckFolderIsFree(const Path& folder, Cluster& cluster) {
  const std::string name = Printable(folder.native());
  std::error_code ignored;
  if (IsOnWorkers(folder.native())) Fail(Failure::kUsage, "{}: workers: is only for reading", name);
  const bool in_store = IsInStore(folder.native());
  if (in_store ? !cluster.ListFiles(StorePathOf(folder.native())).empty()
               : fs::exists(fs::symlink_status(folder, ignored))) {
    Fail(Failure::kBadInput, "{}: the output folder exists already; remove it, or choose another",
         name);
  }
  if (!in_store) CheckCanMake(folder);
}

void CheckCanMake(const Path& path) {
  std::error_code ignored;
  if (fs::is_symlink(path, ignored))
    Fail(Failure::kBadInput, "{}: this is a broken link", Printable(path.native()));
  Path above = fs::absolute(path);
  while (!fs::exists(above, ignored) && above.has_relative_path()) above = above.parent_path();
  if (access((above / "").c_str(), W_OK | X_OK) != 0)
    FailWithErrno(Failure::kBadInput, Printable(path.native()) + ": cannot make this");
}

OutputFolders::Outermost::Outermost(const Path& folder)
    : target(folder),
      draft(IsInStore(folder.native()) ? SpillFolder() / "output" : folder),
      discard([this] { draft.Discard(); }) {
  // It would be there for all to read in a shared temporary folder.
  if (IsInStore(folder.native())) MakePrivateFolder(draft.path());
}

OutputFolders::OutputFolders(const std::vector<Path>& folders) {
  for (const Path& folder : folders) drafts_[Normalised(folder)];
  // In this order, a folder comes right before those inside it.
  for (auto& [folder, draft] : drafts_) {
    if (outermost_.empty() || !IsWithin(folder, outermost_.back().target))
      outermost_.emplace_back(folder);
    draft = (outermost_.back().draft.path() / folder.lexically_relative(outermost_.back().target))
                .lexically_normal();
    MakeFolders(draft);
  }
}

void OutputFolders::Publish(Cluster& cluster) {
  for (const Outermost& folder : outermost_) CheckFolderIsFree(folder.target, cluster);
  for (Outermost& folder : outermost_) {
    if (!IsInStore(folder.target.native())) {
      // Or after a power cut, _SUCCESS could stand beside a part that is cut short.
      for (const Path& entry : fs::recursive_directory_iterator(folder.draft.path()))
        File::Open(entry).Sync();
      File::Open(folder.draft.path()).Sync();
      folder.draft.Publish();
      if (const Path above = folder.target.parent_path(); access(above.c_str(), R_OK) == 0)
        File::Open(above).Sync();
      continue;
    }
    PutRequest request{{}, kDefaultReplicas, 0, false, StorePathOf(folder.target.native())};
    AddToPut(folder.draft.path(), request.new_folder, request);
    Put(request, cluster);
  }
}

}  // namespace logmill
