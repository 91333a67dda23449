#include <absl/time/time.h>

#include "client/commands.h"
#include "client/interrupt.h"
#include "client/output/progress.h"
#include "client/output/row_printer.h"
#include "client/output/terminal.h"
#include "client/put.h"
#include "client/remote_inputs.h"
#include "common/decimal.h"
#include "common/store_path.h"
#include "common/stored_file.h"
#include "common/text.h"
#include "engine/input/input_paths.h"

namespace logmill {
namespace {

namespace fs = std::filesystem;

void CopyOut(const pb::StoredFile& file, Cluster& cluster, File& to) {
  const std::unique_ptr<ByteStream> stream = cluster.Read(file);
  ByteBuffer buffer;
  for (bool more = true; more; buffer.Clear()) {
    more = stream->Fill(buffer, 1 << 20);
    to.Write(buffer.text());
  }
}

struct Listed {
  bool is_folder = false;
  uint64_t size = 0;
  size_t replicas = SIZE_MAX;  // Of the block that has the fewest.
  int64_t stored_at = 0;
};

void AddToListing(const StoreMatch& match, std::map<std::string, Listed>& listing) {
  for (const pb::StoredFile& file : match.files) {
    const std::string path = file.path().substr(0, file.path().find('/', match.path.size() + 1));
    Listed& entry = listing[path];
    entry.is_folder = path != file.path();
    entry.size += file.size();
    entry.stored_at = std::max(entry.stored_at, file.stored_at());
    ForEachSpan(file, [&](const pb::BlockSpan& span) {
      entry.replicas = std::min(entry.replicas, static_cast<size_t>(span.homes_size()));
    });
  }
}

}  // namespace

int PutFiles(const Command& command, Cluster& cluster) {
  if (command.paths.size() < 2)
    Fail(Failure::kUsage, "put takes files and a folder, as in: logmill put access.log store:/in");
  const std::string folder = StorePathOf(command.paths.back());
  PutRequest request{{}, command.replicas, command.split_size, command.force, ""};
  for (const std::string& typed : std::span(command.paths).first(command.paths.size() - 1)) {
    for (const std::string& source : PathsNamedBy(typed)) {
      // Standard input has no name of its own, so the target is its whole path.
      const std::vector<std::string> parts =
          PartsOf(fs::absolute(source).lexically_normal().native());
      AddToPut(source, source == "-" || parts.empty() ? folder : folder + "/" + parts.back(),
               request);
    }
  }
  const uint64_t size = Put(request, cluster);
  Say(fmt::format("stored {} ({}) in store:{}\n", Plural(request.files.size(), "file"),
                  SizeText(size), Printable(folder)));
  return 0;
}

int ListStore(const Command& command, Cluster& cluster) {
  const Style style = ChooseStyle(command.options, OutputIsTerminal());
  std::map<std::string, Listed> listing;
  std::vector<std::string> paths = command.paths;
  if (paths.empty()) paths.emplace_back("store:/");
  for (const std::string& typed : paths) {
    if (StorePathOf(typed) == "/") {  // It exists even when it is empty.
      std::vector<pb::StoredFile> files = cluster.ListFiles("/");
      AddToListing({"/", std::move(files)}, listing);
      continue;
    }
    for (const StoreMatch& match : FindInStore(typed, cluster)) AddToListing(match, listing);
  }
  std::vector<std::vector<std::string>> rows;
  for (const auto& [path, entry] : listing) {
    rows.push_back({"store:" + path + (entry.is_folder ? "/" : ""), std::to_string(entry.size),
                    entry.replicas == SIZE_MAX ? "-" : std::to_string(entry.replicas),
                    absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::FromUnixSeconds(entry.stored_at),
                                     absl::LocalTimeZone())});
  }
  PrintRows({{"path", false}, {"bytes", true}, {"replicas", true}, {"stored", false}}, rows, style);
  return 0;
}

int CatFiles(const Command& command, Cluster& cluster) {
  std::vector<pb::StoredFile> files;
  for (const std::string& typed : command.paths)
    std::ranges::move(VisibleFiles(FindInStore(typed, cluster)), std::back_inserter(files));
  for (const pb::StoredFile& file : files) CopyOut(file, cluster, StandardOutput());
  return 0;
}

int GetFiles(const Command& command, Cluster& cluster) {
  if (command.paths.size() != 2)
    Fail(Failure::kUsage, "get takes two paths, as in: logmill get store:/out .");
  const std::vector<StoreMatch> matches = FindInStore(command.paths[0], cluster);
  const Path local = command.paths[1];
  const bool into_folder = fs::is_directory(local) || !local.has_filename() || matches.size() > 1;
  std::vector<std::pair<const pb::StoredFile*, Path>> copies;
  for (const StoreMatch& match : matches) {
    const Path top = into_folder ? local / Path(match.path).filename() : local;
    for (const pb::StoredFile& file : match.files) {
      const Path target =
          match.is_folder() ? top / Path(file.path()).lexically_relative(match.path) : top;
      if (!command.force && fs::exists(fs::symlink_status(target)))
        Fail(Failure::kBadInput, "{}: exists already; --force replaces it",
             Printable(target.native()));
      copies.emplace_back(&file, target);
    }
  }
  // _SUCCESS must not appear before the part that it vouches for, even after a power cut.
  const bool has_success = !std::ranges::stable_partition(copies, [](const auto& copy) {
                              return copy.second.filename() != "_SUCCESS";
                            }).empty();
  for (const auto& [file, target] : copies) {
    MakeFolders(target.parent_path());
    Draft draft(target);
    const OnInterrupt discard([&] { draft.Discard(); });
    File copy = File::Create(draft.path()).Called(target.native());
    CopyOut(*file, cluster, copy);
    if (has_success) copy.Sync();
    copy.Close();
    draft.Publish();
    if (has_success) File::Open(fs::absolute(target).parent_path()).Sync();
  }
  return 0;
}

int RemoveFiles(const Command& command, Cluster& cluster) {
  std::vector<pb::StoredFile> files;
  for (const std::string& typed : command.paths) {
    for (StoreMatch& match : FindInStore(typed, cluster)) {
      if (match.is_folder() && !command.recursive) {
        Fail(Failure::kBadInput, "store:{}: this is a folder; -r removes it and its {}",
             Printable(match.path), Plural(match.files.size(), "file"));
      }
      std::ranges::move(match.files, std::back_inserter(files));
    }
  }
  cluster.RemoveFiles(files);
  return 0;
}

}  // namespace logmill
