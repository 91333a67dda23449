#include "master/catalog.h"

#include <charconv>

#include "common/error.h"
#include "common/ids.h"
#include "common/invariant.h"
#include "common/store_path.h"
#include "common/stored_file.h"
#include "common/text.h"

namespace logmill {
namespace {

// A put's id is its origin and then its number, both in hexadecimal. In version 1 of the store an
// id was random, and counts as an origin with no number.
constexpr size_t kOriginDigits = 16;

std::string Below(const std::string& path) { return path == "/" ? path : path + "/"; }

[[noreturn]] void Refuse(const std::string& path, Text cause) {
  Fail(Failure::kBadInput, "store:{}: {}", Printable(path), cause);
}

void CheckRecord(const pb::StoredFile& file, const std::string& upload) {
  bool is_sound =
      file.path() == StorePathOf("store:" + file.path()) && file.upload() == CheckedId(upload);
  // Removing the file would delete another's blocks.
  ForEachSpan(file, [&](const pb::BlockSpan& span) { is_sound &= span.upload() == upload; });
  if (!is_sound) Refuse(file.path(), "the record is malformed");
}

// The first of the folders above `path` that `files` has as a file, or nothing.
template <typename Files>
std::string FileAbove(const std::string& path, const Files& files) {
  for (size_t slash = 0; (slash = path.find('/', slash + 1)) != Text::npos;) {
    if (files.contains(path.substr(0, slash))) return path.substr(0, slash);
  }
  return "";
}

}  // namespace

Catalog Catalog::Checked(const pb::CatalogChange& whole) {
  constexpr uint64_t kGreatestNumber = uint64_t{1} << 62;
  std::set<Text> paths;
  for (const pb::StoredFile& file : whole.added_files()) {
    CheckRecord(file, file.upload());
    if (!paths.insert(file.path()).second) Refuse(file.path(), "the catalog has it twice");
  }
  for (const std::string& upload : whole.opened_puts()) CheckedId(upload);
  if (!whole.removed_paths().empty() || whole.version().term() > whole.promise() ||
      std::max(whole.promise(), whole.version().number()) > kGreatestNumber)
    Fail(Failure::kBadInput, "the copy of the catalog is malformed");
  return Catalog(whole);
}

void Catalog::Apply(const pb::CatalogChange& change) {
  if (change.is_whole()) *this = Catalog();
  if (change.has_version()) version_ = change.version();
  for (const std::string& path : change.removed_paths()) Remove(path);
  for (const pb::StoredFile& file : change.added_files()) Add(file);
  open_puts_.insert(change.opened_puts().begin(), change.opened_puts().end());
  for (const std::string& upload : change.closed_puts()) open_puts_.erase(upload);
  for (const pb::WorkerInfo& worker : change.workers()) workers_[worker.name()] = worker;
  for (const std::string& name : change.forgotten_workers()) workers_.erase(name);
  for (const auto& [origin, number] : change.last_puts()) last_puts_[origin] = number;
}

pb::CatalogChange Catalog::Whole() const {
  pb::CatalogChange whole;
  whole.set_is_whole(true);
  *whole.mutable_version() = version_;
  for (const auto& [path, file] : files_) *whole.add_added_files() = file;
  whole.mutable_opened_puts()->Add(open_puts_.begin(), open_puts_.end());
  for (const auto& [name, worker] : workers_) *whole.add_workers() = worker;
  whole.mutable_last_puts()->insert(last_puts_.begin(), last_puts_.end());
  return whole;
}

void Catalog::Add(const pb::StoredFile& file) {
  Invariant(files_.emplace(file.path(), file).second, "a new file's path is free");
  ++files_by_upload_[file.upload()];
  bytes_ += file.ByteSizeLong();
}

void Catalog::Remove(const std::string& path) {
  const auto entry = files_.extract(path);
  Invariant(!entry.empty(), "a file that is removed exists");
  const pb::StoredFile& file = entry.mapped();
  if (--files_by_upload_[file.upload()] == 0) files_by_upload_.erase(file.upload());
  bytes_ -= file.ByteSizeLong();
}

pb::CatalogChange Catalog::Opening(const std::string& origin) const {
  Invariant(origin.size() == kOriginDigits, "an origin has sixteen digits");
  const uint64_t number = last_puts_.contains(origin) ? last_puts_.at(origin) + 1 : 1;
  pb::CatalogChange change;
  change.add_opened_puts(fmt::format("{}{:x}", origin, number));
  (*change.mutable_last_puts())[origin] = number;
  return change;
}

pb::CatalogChange Catalog::Committing(const pb::FileCommit& commit) const {
  Invariant(open_puts_.contains(commit.upload()), "a put that is committed is open");
  if (!commit.new_folder().empty() && IsFolder(commit.new_folder()))
    Refuse(commit.new_folder(), "the output folder exists already");
  if (bytes_ + commit.ByteSizeLong() > kLargest) {
    Fail(Failure::kBadInput,
         "the store's catalog would pass its limit of {} MiB; remove files, or join small ones",
         kLargest >> 20);
  }
  std::set<std::string> paths;
  for (const pb::StoredFile& file : commit.files()) {
    CheckRecord(file, commit.upload());
    if (!paths.insert(file.path()).second) Refuse(file.path(), "two of the files would go here");
  }
  pb::CatalogChange change;
  for (const std::string& path : paths) {
    if (IsFolder(path)) Refuse(path, "this is a folder");
    for (const std::string& above : {FileAbove(path, files_), FileAbove(path, paths)}) {
      if (!above.empty()) Refuse(above, "this is a file, not a folder");
    }
    if (!files_.contains(path)) continue;
    if (!commit.replace()) Refuse(path, "exists already; --force replaces it");
    change.add_removed_paths(path);
  }
  *change.mutable_added_files() = commit.files();
  change.add_closed_puts(commit.upload());
  return change;
}

const pb::StoredFile* Catalog::Find(const std::string& path) const {
  const auto found = files_.find(path);
  return found == files_.end() ? nullptr : &found->second;
}

std::vector<pb::StoredFile> Catalog::List(const std::string& path) const {
  if (const pb::StoredFile* file = Find(path)) return {*file};
  const std::string prefix = Below(path);
  std::vector<pb::StoredFile> files;
  for (auto entry = files_.lower_bound(prefix);
       entry != files_.end() && entry->first.starts_with(prefix); ++entry) {
    files.push_back(entry->second);
  }
  return files;
}

bool Catalog::IsFolder(const std::string& path) const {
  const auto next = files_.lower_bound(Below(path));
  return path == "/" || (next != files_.end() && next->first.starts_with(Below(path)));
}

bool Catalog::IsFree(const std::string& path) const {
  return !files_.contains(path) && !IsFolder(path) && FileAbove(path, files_).empty();
}

bool Catalog::Knows(const std::string& upload) const {
  const auto last = last_puts_.find(upload.substr(0, kOriginDigits));
  if (last == last_puts_.end()) return false;
  uint64_t number = 0;
  std::from_chars(upload.data() + last->first.size(), upload.data() + upload.size(), number, 16);
  return number <= last->second;
}

bool Catalog::IsNewerThan(const Catalog& other) const {
  return std::pair(version_.term(), version_.number()) >
         std::pair(other.version_.term(), other.version_.number());
}

bool Catalog::Supersedes(const Catalog& older) const {
  return std::ranges::all_of(older.last_puts_, [&](const auto& theirs) {
    const auto own = last_puts_.find(theirs.first);
    return own != last_puts_.end() && own->second >= theirs.second;
  });
}

void Catalog::Salvage(const Catalog& older) {
  for (auto [path, file] : older.files_) {
    if (Knows(file.upload())) continue;
    if (const pb::StoredFile* rival = Find(path);
        rival != nullptr && rival->stored_at() < file.stored_at()) {
      pb::StoredFile earlier = *rival;
      Remove(path);
      Add(std::exchange(file, std::move(earlier)));
    }
    for (std::string folder = "/lost+found"; !IsFree(file.path()); folder += '+')
      file.set_path(fmt::format("{}/{}{}", folder, file.upload(), path));
    Add(file);
  }
  for (const std::string& upload : older.open_puts_) {
    if (!Knows(upload)) open_puts_.insert(upload);
  }
  for (const auto& [origin, number] : older.last_puts_)
    last_puts_[origin] = std::max(last_puts_[origin], number);
  for (auto [name, worker] : older.workers_) {
    worker.clear_vote();
    workers_.emplace(name, worker);
  }
}

}  // namespace logmill
