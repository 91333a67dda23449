#pragma once

#include <array>
#include <memory>
#include <random>

#include "master/file_store.h"

namespace logmill {

// The real catalog, leader and file store among workers that crash, lag and change masters, and
// masters that lose their folders, start on old ones, and come back beside their successors. All
// follows from the seed.
class StoreWorld {
 public:
  explicit StoreWorld(uint64_t seed);

  // Throws if an acknowledged put is lost, an acknowledged removal is undone, or the store does not
  // become whole and tidy once the faults end.
  void Play();

  [[nodiscard]] size_t acknowledged() const { return truth_.kept.size() + truth_.removed.size(); }

 private:
  // What clients have been told, by upload.
  struct Truth {
    std::set<std::string> kept;
    std::set<std::string> removed;
  };

  struct Folder {
    Catalog catalog;
    bool has_led = false;
  };

  struct Process {
    Process(Folder& folder, uint64_t random, Truth truth);

    Roster roster{[](const std::string& /*worker*/) {}};
    CatalogLeader leader;
    FileStore store{leader, roster};
    std::optional<Truth> at_start;  // Until it has become sure.
  };

  // A place where a master may run.
  struct Site {
    Folder folder;
    std::shared_ptr<Process> process;
  };

  struct Host {
    std::string name;
    std::string copy_id;
    Catalog copy = {};
    uint64_t promise = 0;
    std::set<std::string> blocks = {};  // Each put has one.
    size_t site = 0;
    std::weak_ptr<Process> master = {};  // With which its present incarnation has registered.
    uint64_t incarnation = 0;
    uint64_t stored = 0;
    uint64_t orders_taken = 0;
  };

  struct Request {
    enum class Kind { kBegin, kCommit, kRemove };
    Kind kind;
    size_t site;
    pb::StoredFile file;
    std::weak_ptr<Process> asked = {};
    CatalogLeader::Ticket ticket = {};
    Truth before = {};
    std::string displaced = {};
  };

  size_t Below(size_t limit) { return random_() % limit; }
  void Step();
  void Strike();
  void Settle();
  void StartMaster(Site& site);
  void Advance(Process& process);
  void Register(Host& host);
  void Store(Host& host);
  void Acknowledge(Host& host);
  void Obey(Host& host);
  void NoticeLosses(const std::shared_ptr<Process>& process);
  void Ask(Request& request);
  // Returns whether the request is over.
  bool Answer(Request& request);
  void Check(const Catalog& catalog, const Truth& truth, bool is_final) const;
  void CheckEnd() const;

  std::mt19937_64 random_;
  Instant now_{};
  std::array<Site, 2> sites_;
  std::vector<Folder> backups_;
  std::vector<Host> hosts_;
  std::vector<Request> requests_;
  Truth truth_;
  std::set<std::string> targeted_;  // Someone has asked to remove or replace these.
  bool may_wipe_ = false;
  bool has_begun_anew_ = false;
};

}  // namespace logmill
