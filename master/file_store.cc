#include "master/file_store.h"

#include <spdlog/spdlog.h>

#include "common/duration.h"
#include "common/error.h"
#include "common/fault_point.h"
#include "common/ids.h"
#include "common/invariant.h"
#include "common/stored_file.h"

namespace logmill {
namespace {

constexpr Instant kUploadLease = std::chrono::seconds(30);

BlockKey KeyOf(const pb::BlockSpan& span) { return {span.upload(), span.block()}; }

}  // namespace

void FileStore::OpenUpload(const std::string& upload, Instant now) {
  const auto [lease, is_new] = leases_.try_emplace(CheckedId(upload));
  if (is_new || lease->second) lease->second = now + kUploadLease;
}

void FileStore::AbandonUpload(const std::string& upload) {
  if (leases_.contains(upload) && leases_.at(upload)) DropUpload(upload);
}

void FileStore::DropUpload(const std::string& upload) {
  if (catalog().open_puts().contains(upload)) {
    // A master that is not sure may have missed the put's commit. A later Tick tries again.
    if (!leader_.CanChange()) return;
    pb::CatalogChange change;
    change.add_closed_puts(upload);
    Change(change);
    FaultPoint("master-gave-up-put");
  }
  pb::Order drop;
  drop.set_drop_upload(upload);
  roster_.Broadcast(drop);
  leases_.erase(upload);
  // Its client may have gone on, and sealed blocks, after the put was given up.
  if (catalog().HasClosed(upload)) may_have_garbage_.insert(upload);
}

pb::WorkerList FileStore::Place(const pb::PlaceRequest& request) {
  Workers takers = roster_.BlockTakers();
  std::erase_if(takers, [&](const std::string& name) {
    return std::ranges::count(request.except(), name) > 0;
  });
  pb::WorkerList chosen;
  ++placed_;
  for (size_t i = 0; i < std::min<size_t>(request.replicas(), takers.size()); ++i) {
    *chosen.add_workers() = *roster_.Find(takers[(placed_ + i) % takers.size()]);
  }
  return chosen;
}

std::string FileStore::BeginPut(Instant now) {
  std::string upload = leader_.OpenPut();
  FaultPoint("master-opened-put");
  OpenUpload(upload, now);
  return upload;
}

void FileStore::Commit(const pb::FileCommit& commit) {
  if (!catalog().open_puts().contains(CheckedId(commit.upload()))) {
    if (catalog().HasFilesOf(commit.upload()) || committed_.Has(commit.upload())) return;
    Fail(Failure::kBadInput,
         "the master heard nothing of this put for {} seconds, and gave it up; put the files again",
         kUploadLease.count() / 1000);
  }
  pb::CatalogChange change = catalog().Committing(commit);
  for (pb::StoredFile& file : *change.mutable_added_files()) file.set_stored_at(UnixSeconds());
  Change(change);
  FaultPoint("master-committed-put");
  committed_.Add(commit.upload());
  for (const pb::StoredFile& file : commit.files()) {
    ForEachSpan(file, [&](const pb::BlockSpan& span) {
      for (const std::string& home : span.homes()) replicas_.Note(home, KeyOf(span), true);
    });
  }
  DropUpload(commit.upload());
}

void FileStore::Remove(const pb::FileList& files) {
  std::set<std::string> paths;
  for (const pb::StoredFile& file : files.files()) {
    const pb::StoredFile* stored = catalog().Find(file.path());
    if (stored != nullptr && stored->upload() == file.upload()) paths.insert(file.path());
  }
  pb::CatalogChange change;
  change.mutable_removed_paths()->Add(paths.begin(), paths.end());
  Change(change);
  FaultPoint("master-removed-files");
}

void FileStore::Change(const pb::CatalogChange& change) {
  std::vector<pb::StoredFile> removed;
  for (const std::string& path : change.removed_paths()) removed.push_back(*catalog().Find(path));
  leader_.Change(change);
  for (const pb::StoredFile& file : removed) {
    Want(file, 0);
    may_have_garbage_.insert(file.upload());
  }
  for (const pb::StoredFile& file : change.added_files()) Want(file, std::max(file.replicas(), 1U));
}

void FileStore::Want(const pb::StoredFile& file, uint32_t copies) {
  ForEachSpan(file, [&](const pb::BlockSpan& span) { replicas_.Want(KeyOf(span), copies); });
}

void FileStore::CatchUp(Instant now) {
  if (std::exchange(term_, catalog().version().term()) != catalog().version().term()) {
    replicas_.WantNothing();
    for (const auto& [path, file] : catalog().files()) Want(file, std::max(file.replicas(), 1U));
    for (const std::string& upload : catalog().open_puts()) OpenUpload(upload, now);
    may_have_garbage_.merge(replicas_.UploadsWithUnwanted());
    committed_ = {};  // Another master may have taken those commits back.
  }
  if (!leader_.IsSure() || !leader_.IsDurable(leader_.latest())) return;
  for (const std::string& upload : std::exchange(may_have_garbage_, {})) {
    if (!catalog().HasClosed(upload)) continue;
    const std::vector<Replicas::Copy> garbage = replicas_.TakeUnwanted(upload);
    if (catalog().HasFilesOf(upload)) {
      for (const Replicas::Copy& copy : garbage) DropBlock(copy);
      continue;
    }
    // The master may never have heard where the blocks of a put that was given up are.
    pb::Order drop;
    drop.set_drop_sealed_upload(upload);
    roster_.Broadcast(drop);
  }
}

std::vector<pb::StoredFile> FileStore::List(const std::string& path) const {
  std::vector<pb::StoredFile> files = catalog().List(path);
  for (pb::StoredFile& file : files) {
    ChangeSpans(file, [&](pb::BlockSpan& span) {
      Locate(span);
      span.clear_homes();
      for (const std::string& holder : replicas_.HoldersOf(KeyOf(span))) {
        if (roster_.IsAlive(holder)) span.add_homes(holder);
      }
    });
  }
  return files;
}

void FileStore::Locate(pb::BlockSpan& span) const {
  Workers names = replicas_.HoldersOf(KeyOf(span));
  std::ranges::copy_if(span.homes(), std::back_inserter(names), [&](const std::string& home) {
    return std::ranges::count(names, home) == 0;
  });
  std::ranges::stable_partition(names,
                                [&](const std::string& name) { return roster_.IsAlive(name); });
  span.clear_addresses();
  for (const std::string& name : names) {
    if (const pb::WorkerInfo* worker = roster_.Find(name)) span.add_addresses(worker->address());
  }
}

void FileStore::Welcome(const pb::Registration& registration, Instant now) {
  const std::string& worker = registration.worker().name();
  replicas_.ForgetWorker(worker);
  for (const pb::BlockId& block : registration.blocks()) NoteBlock(worker, block, /*held=*/true);
  // An upload that this master does not know may have a client that is about to renew it.
  for (const std::string& upload : registration.uploads())
    leases_.try_emplace(CheckedId(upload), now + kUploadLease);
  replicas_.Review();
}

void FileStore::Note(const pb::BlockNews& news) {
  for (const pb::BlockId& block : news.blocks()) NoteBlock(news.worker(), block, news.held());
}

void FileStore::NoteBlock(const std::string& worker, const pb::BlockId& block, bool held) {
  const BlockKey key(block.upload(), block.block());
  replicas_.Note(worker, key, held);
  if (held && !replicas_.IsWanted(key)) may_have_garbage_.insert(block.upload());
}

void FileStore::DropBlock(const Replicas::Copy& copy) {
  Invariant(leader_.IsSure(), "only a master that is sure of the catalog has blocks deleted");
  pb::Order drop;
  drop.mutable_drop_block()->set_upload(copy.block.first);
  drop.mutable_drop_block()->set_block(copy.block.second);
  roster_.Send(copy.worker, drop);
}

void FileStore::Tick(Instant now, bool may_mend) {
  if (may_mend && leader_.IsSure()) Mend(now);
  std::vector<std::string> expired;
  for (const auto& [upload, expires] : leases_) {
    if (expires && *expires <= now) expired.push_back(upload);
  }
  for (const std::string& upload : expired) DropUpload(upload);
}

void FileStore::Mend(Instant now) {
  const Replicas::Mending mending = replicas_.Mend(roster_, now);
  for (const Replicas::Copy& copy : mending.to_drop) DropBlock(copy);
  for (const auto& [worker, block] : mending.to_make) {
    spdlog::info("copying block {}/{} to {}", block.first, block.second, worker);
    pb::Order order;
    order.mutable_copy_block()->set_upload(block.first);
    order.mutable_copy_block()->set_block(block.second);
    Locate(*order.mutable_copy_block());
    roster_.Send(worker, order);
  }
}

}  // namespace logmill
