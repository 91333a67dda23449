#include "master/catalog_leader.h"

#include <fmt/core.h>

#include "common/invariant.h"

namespace logmill {
namespace {

// The low bits of a term are random, so that two masters never choose the same.
constexpr int kRandomBitsOfTerm = 24;
// A lost worker keeps its vote while there are no more voters than this.
constexpr size_t kFewestVoters = 3;
// A worker that falls further behind gets the whole catalog instead.
constexpr size_t kLongestBacklog = 1000;

bool KeepsCopy(const pb::WorkerInfo& worker) { return !worker.copy_id().empty(); }

// Without what changes from moment to moment.
pb::WorkerInfo Lasting(pb::WorkerInfo worker) {
  worker.clear_alive();
  worker.clear_tasks_done();
  worker.clear_bytes_stored();
  worker.clear_takes_blocks();
  worker.clear_vote();
  return worker;
}

pb::WorkerInfo WithVote(pb::WorkerInfo worker, pb::WorkerInfo::Vote vote) {
  worker.set_vote(vote);
  return worker;
}

}  // namespace

CatalogLeader::CatalogLeader(Start start, Save save)
    : catalog_(std::move(start.catalog)),
      save_(std::move(save)),
      random_(start.random),
      leads_(start.resumes),
      term_(catalog_.version().term()) {
  if (!leads_) Campaign(term_);
}

void CatalogLeader::Join(const pb::WorkerInfo& worker, const pb::CatalogChange& copy) {
  Catalog theirs = Catalog::Checked(copy);
  forgotten_.erase(worker.name());
  Follower& follower = followers_[worker.name()] = {Lasting(worker)};
  if (!KeepsCopy(worker)) return;
  HearOf(copy.promise());
  if (leads_ && (theirs.IsNewerThan(catalog_) || !catalog_.Supersedes(theirs))) Campaign(term_);
  Send(follower, leads_ ? catalog_.Whole() : pb::CatalogChange());
  if (leads_) return;
  const auto repeats = [&](const Catalog& known) {
    return !known.IsNewerThan(theirs) && !theirs.IsNewerThan(known) && known.Supersedes(theirs);
  };
  if (std::ranges::none_of(gathered_, repeats)) gathered_.push_back(std::move(theirs));
}

void CatalogLeader::Forget(const std::string& name) {
  Invariant(!followers_.contains(name), "a worker that is forgotten is away");
  pb::CatalogChange change;
  change.add_forgotten_workers(name);
  Record(std::move(change));
  if (!leads_) forgotten_.insert(name);
}

bool CatalogLeader::NoteStored(const std::string& name, uint64_t serial) {
  Follower& follower = followers_.at(name);
  if (serial <= follower.stored || serial > serial_) return false;
  follower.stored = serial;
  std::erase_if(follower.unstored, [&](const auto& change) { return change.serial() <= serial; });
  return true;
}

pb::CatalogChanges CatalogLeader::ChangesFor(const std::string& name) const {
  pb::CatalogChanges next;
  for (const pb::CatalogChange& change : followers_.at(name).unstored) {
    *next.add_changes() = change;
    if (change.is_whole()) break;  // It may fill a message by itself.
  }
  return next;
}

void CatalogLeader::HearOf(uint64_t term) {
  if (term > term_) Campaign(term);
}

void CatalogLeader::Campaign(uint64_t above) {
  term_ =
      ((above >> kRandomBitsOfTerm) + 1) << kRandomBitsOfTerm | random_ >> (64 - kRandomBitsOfTerm);
  leads_ = false;
  first_serial_ = ++serial_;
  for (auto& [name, follower] : followers_) Send(follower, {});
}

void CatalogLeader::Advance() {
  if (!leads_) TryToTakeOver();
  while (true) {
    if (leads_) NoteDurability();
    std::optional<pb::WorkerInfo> worker = NextWorkerUpdate();
    if (!worker && leads_) worker = NextVoteChange();
    if (!worker) return;
    pb::CatalogChange change;
    *change.add_workers() = *worker;
    Record(std::move(change));
  }
}

CatalogLeader::Adoption CatalogLeader::BestCatalog() const {
  std::vector<const Catalog*> copies = {&catalog_};
  for (const Catalog& copy : gathered_) copies.push_back(&copy);
  std::ranges::stable_sort(copies, [](auto* a, auto* b) { return a->IsNewerThan(*b); });
  Adoption best{*copies[0], {copies[0]}};
  for (const Catalog* older : copies) {
    if (older == copies[0] || best.catalog.Supersedes(*older)) continue;
    best.catalog.Salvage(*older);
    best.sources.push_back(older);
  }
  pb::CatalogChange forgetting;
  forgetting.mutable_forgotten_workers()->Add(forgotten_.begin(), forgotten_.end());
  best.catalog.Apply(forgetting);
  return best;
}

bool CatalogLeader::WouldBeElected(const Catalog& catalog, uint64_t serial) const {
  return CanTakeOver(
      catalog, [&](const auto& voter) { return HasStored(voter, serial); },
      [&](const auto& voter) { return IsGone(voter); });
}

void CatalogLeader::TryToTakeOver() {
  const auto has_promised = [&](auto& entry) {
    return HasStored(entry.second.info, first_serial_);
  };
  if (std::ranges::none_of(followers_, has_promised)) return;
  const Adoption best = BestCatalog();
  for (const Catalog* source : best.sources) {
    if (!WouldBeElected(*source, first_serial_)) return;
  }

  Invariant(term_ > best.catalog.version().term(), "a new term is the greatest");
  pb::CatalogChange whole = best.catalog.Whole();
  whole.mutable_version()->set_term(term_);
  whole.mutable_version()->set_number(0);
  // With an origin from its start, a catalog never passes for an earlier state of another.
  if (whole.last_puts().empty()) (*whole.mutable_last_puts())[fmt::format("{:016x}", random_)] = 0;
  save_(whole);
  lacked_majority_ = !CanTakeOver(
      *best.sources[0], [&](const auto& voter) { return HasStored(voter, first_serial_); },
      [](const auto& /*voter*/) { return false; });
  catalog_.Apply(whole);
  leads_ = true;
  first_serial_ = ++serial_;
  gathered_.clear();
  forgotten_.clear();
  for (auto& [name, follower] : followers_) Send(follower, whole);
}

// The master's machine often has a worker too. So where two workers can store a change, two must.
void CatalogLeader::NoteDurability() {
  std::vector<uint64_t> stored;
  for (const auto& [name, follower] : followers_) {
    if (KeepsCopy(follower.info)) stored.push_back(follower.stored);
  }
  std::ranges::sort(stored, std::greater());
  for (size_t i = stored.size() > 1 ? 1 : 0; i < stored.size() && stored[i] > durable_; ++i) {
    if (CanWrite(catalog_, [&](const auto& voter) { return HasStored(voter, stored[i]); }))
      durable_ = stored[i];
  }
}

std::optional<pb::WorkerInfo> CatalogLeader::NextWorkerUpdate() const {
  for (const auto& [name, follower] : followers_) {
    const auto known = catalog_.workers().find(name);
    if (known == catalog_.workers().end()) return follower.info;
    if (!leads_ || Lasting(known->second).SerializeAsString() == follower.info.SerializeAsString())
      continue;
    if (known->second.vote() == pb::WorkerInfo::NONE || !IsGone(known->second))
      return WithVote(follower.info, known->second.vote());
    // Its disk was replaced, so NextVoteChange ends its vote, if enough voters are left for that.
    const bool is_stuck = !CanWrite(catalog_, [&](const auto& voter) { return !IsGone(voter); });
    if (is_stuck && WouldBeElected(catalog_, serial_)) return follower.info;
  }
  return std::nullopt;
}

// Votes change one at a time, and each step is durable before the next.
std::optional<pb::WorkerInfo> CatalogLeader::NextVoteChange() const {
  const size_t voters = CountVoters(catalog_);
  if (voters > 0 && durable_ < serial_) return std::nullopt;
  std::optional<pb::WorkerInfo> next;
  for (const auto& [name, worker] : catalog_.workers()) {
    const bool is_here = FollowerFor(worker) != nullptr;
    const bool is_spare = IsGone(worker) || (!is_here && voters > kFewestVoters);
    if (worker.vote() == pb::WorkerInfo::CHANGING)
      return WithVote(worker, is_spare ? pb::WorkerInfo::NONE : pb::WorkerInfo::FULL);
    const bool gains = worker.vote() == pb::WorkerInfo::NONE && is_here;
    const bool loses = worker.vote() == pb::WorkerInfo::FULL && is_spare;
    if (!next && (gains || loses)) next = WithVote(worker, pb::WorkerInfo::CHANGING);
  }
  return next;
}

std::string CatalogLeader::OpenPut() {
  // A put that was never durable may have been dropped, and its id must not come up again.
  pb::CatalogChange change = catalog_.Opening(fmt::format("{:016x}", random_ ^ first_serial_));
  std::string upload = change.opened_puts(0);
  Change(std::move(change));
  return upload;
}

void CatalogLeader::Change(pb::CatalogChange change) {
  Invariant(CanChange(), "only a master that is sure of the catalog changes it");
  Record(std::move(change));
}

// During a campaign only the list of workers changes, and only here.
void CatalogLeader::Record(pb::CatalogChange change) {
  if (leads_) {
    Invariant(catalog_.version().term() == term_, "a leader's catalog is of its own term");
    change.mutable_version()->set_term(term_);
    change.mutable_version()->set_number(catalog_.version().number() + 1);
  }
  save_(change);
  catalog_.Apply(change);
  if (!leads_) return;
  ++serial_;
  for (auto& [name, follower] : followers_) Send(follower, change);
}

void CatalogLeader::Send(Follower& follower, pb::CatalogChange change) const {
  if (!KeepsCopy(follower.info)) return;
  if (leads_ && follower.unstored.size() >= kLongestBacklog) change = catalog_.Whole();
  if (change.is_whole()) follower.unstored.clear();
  change.set_promise(term_);
  change.set_serial(serial_);
  follower.unstored.push_back(std::move(change));
}

bool CatalogLeader::CanChange() const {
  return IsSure() &&
         CanWrite(catalog_, [&](const auto& voter) { return FollowerFor(voter) != nullptr; });
}

std::set<std::string> CatalogLeader::AbsentVoters() const {
  std::set<std::string> absent;
  for (const Catalog* source : leads_ ? std::vector{&catalog_} : BestCatalog().sources) {
    for (const auto& [name, worker] : source->workers()) {
      if (worker.vote() != pb::WorkerInfo::NONE && FollowerFor(worker) == nullptr &&
          !IsGone(worker))
        absent.insert(name);
    }
  }
  return absent;
}

std::map<std::string, pb::WorkerInfo> CatalogLeader::KnownWorkers() const {
  return leads_ ? catalog_.workers() : BestCatalog().catalog.workers();
}

const CatalogLeader::Follower* CatalogLeader::FollowerFor(const pb::WorkerInfo& voter) const {
  const auto found = followers_.find(voter.name());
  const bool is_same = KeepsCopy(voter) && found != followers_.end() &&
                       found->second.info.copy_id() == voter.copy_id();
  return is_same ? &found->second : nullptr;
}

bool CatalogLeader::HasStored(const pb::WorkerInfo& voter, uint64_t serial) const {
  const Follower* follower = FollowerFor(voter);
  return follower != nullptr && follower->stored >= serial;
}

bool CatalogLeader::IsGone(const pb::WorkerInfo& voter) const {
  return forgotten_.contains(voter.name()) ||
         (followers_.contains(voter.name()) && FollowerFor(voter) == nullptr);
}

}  // namespace logmill
