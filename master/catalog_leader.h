#pragma once

#include <deque>
#include <optional>

#include "master/quorum.h"

namespace logmill {

// Keeps the workers' copies of the catalog equal to the master's, and tells when the master can be
// sure of its own. It has no I/O and no clock. docs/architecture.md explains the protocol.
//
// A master that is not known to be the latest first campaigns: it gathers the workers' copies and
// their promises to follow no earlier term. With a quorum it adopts the newest copy, and leads.
class CatalogLeader {
 public:
  struct Start {
    Catalog catalog;
    bool resumes;     // Its folder is the very one with which a master last led.
    uint64_t random;  // Sets this master process apart from all others.
  };

  // Puts a change on the master's own disk, before anything else sees it. If it throws, nothing has
  // changed. A whole catalog means that this master has taken over.
  using Save = std::function<void(const pb::CatalogChange&)>;

  // Names all changes up to some moment.
  struct Ticket {
    uint64_t term = 0;
    uint64_t serial = 0;
  };

  CatalogLeader(Start start, Save save);

  // `copy` is the worker's whole copy. Throws, and changes nothing, if that is malformed.
  void Join(const pb::WorkerInfo& worker, const pb::CatalogChange& copy);
  void Leave(const std::string& name) { followers_.erase(name); }
  // The worker's copy is gone for good, and nothing waits for it any more.
  void Forget(const std::string& name);

  // The worker has all changes up to this serial on its disk. Returns whether that is news.
  bool NoteStored(const std::string& name, uint64_t serial);
  // The next changes that the worker has yet to store.
  [[nodiscard]] pb::CatalogChanges ChangesFor(const std::string& name) const;

  // Some worker has promised this term. If it is a later one, this master no longer leads.
  void HearOf(uint64_t term);

  // Takes the steps that the calls above have made possible. Throws what `save` throws, and can
  // then be called again.
  void Advance();

  // These two need CanChange. The first returns the id of a new put.
  std::string OpenPut();
  void Change(pb::CatalogChange change);

  // Whether the catalog has every change that any master acknowledged before this one began to
  // lead.
  [[nodiscard]] bool IsSure() const { return leads_ && durable_ >= first_serial_; }
  [[nodiscard]] bool CanChange() const;
  // Whether a change has been stored by as many workers as it takes to outlast this master.
  [[nodiscard]] bool IsDurable(Ticket ticket) const {
    return leads_ && ticket.term == term_ && durable_ >= ticket.serial;
  }
  [[nodiscard]] Ticket latest() const { return {term_, serial_}; }

  // Whether the last takeover had to do without voters that are gone, and so may lack changes.
  [[nodiscard]] bool lacked_majority() const { return lacked_majority_; }

  // The voters that are away, by all the copies that this master has seen.
  [[nodiscard]] std::set<std::string> AbsentVoters() const;

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  // During a campaign, these are the workers of the catalog that the master would adopt.
  [[nodiscard]] std::map<std::string, pb::WorkerInfo> KnownWorkers() const;

 private:
  struct Follower {
    pb::WorkerInfo info;
    uint64_t stored = 0;
    std::deque<pb::CatalogChange> unstored = {};
  };

  // The catalog that the gathered copies add up to, and those of them that it is made from.
  struct Adoption {
    Catalog catalog;
    std::vector<const Catalog*> sources;
  };

  void Campaign(uint64_t above);
  [[nodiscard]] Adoption BestCatalog() const;
  // By the voters of `catalog` that have stored this change, and so promised this term.
  [[nodiscard]] bool WouldBeElected(const Catalog& catalog, uint64_t serial) const;
  void TryToTakeOver();
  void NoteDurability();
  [[nodiscard]] std::optional<pb::WorkerInfo> NextWorkerUpdate() const;
  [[nodiscard]] std::optional<pb::WorkerInfo> NextVoteChange() const;
  void Record(pb::CatalogChange change);
  void Send(Follower& follower, pb::CatalogChange change) const;

  // Null unless the worker is here with the very copy that `voter` names.
  [[nodiscard]] const Follower* FollowerFor(const pb::WorkerInfo& voter) const;
  [[nodiscard]] bool HasStored(const pb::WorkerInfo& voter, uint64_t serial) const;
  [[nodiscard]] bool IsGone(const pb::WorkerInfo& voter) const;

  Catalog catalog_;
  Save save_;
  const uint64_t random_;
  bool leads_;
  bool lacked_majority_ = false;
  uint64_t term_;
  uint64_t serial_ = 1;        // Of the last change that was sent.
  uint64_t first_serial_ = 1;  // With which the campaign, or the lead, began.
  uint64_t durable_ = 0;
  std::map<std::string, Follower> followers_;  // All live workers, also those that keep no copy.

  // Of the campaign.
  std::vector<Catalog> gathered_;
  std::set<std::string> forgotten_;
};

}  // namespace logmill
