#include "tests/simulation/store/store_world.h"

#include "common/error.h"

namespace logmill {
namespace {

void Require(bool holds, const std::string& finding) {
  if (!holds) throw std::logic_error(finding);
}

pb::BlockId BlockOf(const std::string& upload) {
  pb::BlockId block;
  block.set_upload(upload);
  return block;
}

}  // namespace

StoreWorld::Process::Process(Folder& folder, uint64_t random, Truth truth)
    : leader({folder.catalog, folder.has_led, random},
             [&folder](const pb::CatalogChange& change) {
               folder.catalog.Apply(change);
               folder.has_led |= change.is_whole();
             }),
      at_start(std::move(truth)) {}

StoreWorld::StoreWorld(uint64_t seed) : random_(seed) {
  for (size_t count = 1 + Below(4); hosts_.size() < count;)
    hosts_.push_back({"w" + std::to_string(hosts_.size()), "first"});
  may_wipe_ = hosts_.size() >= 3;  // Of two workers, one may rightly be alone with a change.
}

void StoreWorld::Play() {
  constexpr int kSteps = 400;
  StartMaster(sites_[0]);
  Settle();
  const size_t calm = 8 + Below(60);
  for (int step = 0; step < kSteps; ++step) Below(calm) == 0 ? Strike() : Step();

  requests_.clear();
  sites_[1].process.reset();
  if (!sites_[0].process) StartMaster(sites_[0]);
  for (Host& host : hosts_) host.site = 0;
  Settle();
  now_ += std::chrono::minutes(1);
  sites_[0].process->store.Tick(now_, /*may_mend=*/true);
  Advance(*sites_[0].process);
  Settle();
  CheckEnd();
}

void StoreWorld::Step() {
  Host& host = hosts_[Below(hosts_.size())];
  const size_t choice = Below(16);
  if (choice < 2) return Register(host);
  if (choice < 6) return Store(host);
  if (choice < 10) return Acknowledge(host);
  if (choice < 11) return Obey(host);
  if (choice < 12) return NoticeLosses(sites_[host.site].process);
  if (requests_.size() < 3 && Below(3) == 0) {
    Request& request = requests_.emplace_back(
        Request{Below(3) == 0 ? Request::Kind::kRemove : Request::Kind::kBegin, host.site, {}});
    request.file.set_path("/" + std::to_string(Below(4)));
  }
  std::erase_if(requests_, [&](Request& request) { return Below(2) == 0 && Answer(request); });
}

void StoreWorld::Strike() {
  Host& host = hosts_[Below(hosts_.size())];
  Site& site = sites_[Below(2) == 0 ? host.site : Below(2)];
  const size_t choice = Below(10);
  if (choice == 0) {
    host.master.reset();
  } else if (choice <= 2) {  // One worker, or most of them, are told of the other master.
    for (Host& other : hosts_) {
      if (&other != &host && (choice == 1 || Below(4) == 0)) continue;
      other.site = 1 - other.site;
      other.master.reset();
    }
    for (Site& any : sites_) {
      if (!any.process) StartMaster(any);
    }
  } else if (choice == 3) {
    backups_.push_back({site.folder.catalog, /*has_led=*/false});
  } else if (choice == 4 && site.process) {  // Long enough for puts to be given up.
    site.process->store.Tick(now_ += std::chrono::minutes(1), /*may_mend=*/true);
    Advance(*site.process);
  } else if (choice == 5 && std::exchange(may_wipe_, false)) {
    host = {
        .name = host.name, .copy_id = "second", .site = host.site, .incarnation = host.incarnation};
    for (Request& request : requests_) request.file.clear_bytes();
  } else {
    site.process.reset();
    if (choice == 6) site.folder = {};
    if (choice == 7 && !backups_.empty()) site.folder = backups_[Below(backups_.size())];
    StartMaster(site);
  }
}

void StoreWorld::Settle() {
  const std::shared_ptr<Process> process = sites_[0].process;
  for (uint64_t serial = 0; serial != process->leader.latest().serial;) {
    serial = process->leader.latest().serial;
    for (int round = 0; round < 2; ++round) {
      NoticeLosses(process);
      for (const auto step : {&StoreWorld::Register, &StoreWorld::Store, &StoreWorld::Acknowledge,
                              &StoreWorld::Obey}) {
        for (Host& host : hosts_) (this->*step)(host);
      }
    }
  }
}

void StoreWorld::StartMaster(Site& site) {
  site.process = std::make_shared<Process>(site.folder, random_(), truth_);
  Advance(*site.process);
}

void StoreWorld::Advance(Process& process) {
  process.leader.Advance();
  process.store.CatchUp(now_);
  const Catalog& catalog = process.leader.catalog();
  has_begun_anew_ |=
      catalog.version().term() > 0 && std::ranges::none_of(catalog.workers(), [](auto& entry) {
        return entry.second.copy_id() == "first" && entry.second.vote() != pb::WorkerInfo::NONE;
      });
  if (process.leader.IsSure() && process.at_start)
    Check(process.leader.catalog(), *std::exchange(process.at_start, {}), /*is_final=*/false);
}

void StoreWorld::Register(Host& host) {
  const std::shared_ptr<Process> process = sites_[host.site].process;
  if (!process || host.master.lock() == process) return;
  host.master = process;
  host.stored = host.orders_taken = 0;
  pb::Registration registration;
  registration.set_incarnation(++host.incarnation);
  registration.mutable_worker()->set_name(host.name);
  registration.mutable_worker()->set_copy_id(host.copy_id);
  registration.mutable_worker()->set_takes_blocks(true);
  for (const std::string& upload : host.blocks) *registration.add_blocks() = BlockOf(upload);
  pb::CatalogChange copy = host.copy.Whole();
  copy.set_promise(host.promise);
  process->leader.Join(registration.worker(), copy);
  process->roster.Enrol(registration);
  process->store.Welcome(registration, now_);
  Advance(*process);
}

void StoreWorld::Store(Host& host) {
  const std::shared_ptr<Process> process = host.master.lock();
  if (!process) return;
  const pb::CatalogChanges changes = process->leader.ChangesFor(host.name);
  for (const pb::CatalogChange& change : changes.changes()) {
    if (change.serial() <= host.stored) continue;
    Require(change.promise() >= host.promise, "a master sends changes of an earlier term");
    host.copy.Apply(change);
    host.promise = change.promise();
    host.stored = change.serial();
  }
}

void StoreWorld::Acknowledge(Host& host) {
  const std::shared_ptr<Process> process = host.master.lock();
  if (process && process->leader.NoteStored(host.name, host.stored)) Advance(*process);
}

void StoreWorld::Obey(Host& host) {
  const std::shared_ptr<Process> process = host.master.lock();
  if (!process) return;
  pb::Pulse pulse;
  pulse.set_name(host.name);
  pulse.set_orders_taken(host.orders_taken);
  const pb::Orders orders = process->roster.Collect(pulse);
  host.orders_taken += static_cast<uint64_t>(orders.orders_size());
  for (const pb::Order& order : orders.orders()) {
    if (!order.has_drop_sealed_upload()) continue;
    const std::string& upload = order.drop_sealed_upload();
    Require(!truth_.kept.contains(upload) || targeted_.contains(upload),
            "the block of an acknowledged put is deleted");
    host.blocks.erase(upload);
  }
}

void StoreWorld::NoticeLosses(const std::shared_ptr<Process>& process) {
  for (const Host& host : hosts_) {
    if (!process || host.master.lock() == process || !process->roster.IsAlive(host.name)) continue;
    process->roster.MarkLost(host.name);
    process->leader.Leave(host.name);
    Advance(*process);
  }
}

void StoreWorld::Ask(Request& request) {
  const std::shared_ptr<Process> process = sites_[request.site].process;
  if (!process || !process->leader.CanChange()) return;
  const pb::StoredFile* there = process->leader.catalog().Find(request.file.path());
  request.before = truth_;
  request.displaced =
      there != nullptr && there->upload() != request.file.upload() ? there->upload() : "";
  if (request.kind == Request::Kind::kBegin) {
    request.file.set_upload(process->store.BeginPut(now_));
    request.displaced.clear();
  } else if (request.kind == Request::Kind::kRemove) {
    pb::FileList files;
    if (there != nullptr) *files.add_files() = *there;
    process->store.Remove(files);
  } else {
    if (!process->leader.catalog().open_puts().contains(request.file.upload()))
      request.displaced.clear();
    pb::FileCommit commit;
    commit.set_upload(request.file.upload());
    commit.set_replace(true);
    *commit.add_files() = request.file;
    process->store.Commit(commit);
  }
  targeted_.insert(request.displaced);
  request.asked = process;
  request.ticket = process->leader.latest();
  Advance(*process);
}

bool StoreWorld::Answer(Request& request) {
  const std::shared_ptr<Process> process = request.asked.lock();
  if (request.kind == Request::Kind::kCommit && request.file.bytes().empty()) return true;
  if (!process || process->leader.latest().term != request.ticket.term) {
    try {
      Ask(request);  // For the first time, or again, as the client does.
      return Below(20) == 0;
    } catch (const Error&) {
      return true;
    }
  }
  if (!process->leader.IsDurable(request.ticket)) return Below(20) == 0;
  Check(process->leader.catalog(), request.before, /*is_final=*/false);
  if (!request.displaced.empty()) truth_.removed.insert(request.displaced);
  const std::string& upload = request.file.upload();
  if (request.kind == Request::Kind::kCommit) truth_.kept.insert(upload);
  if (request.kind != Request::Kind::kBegin) return true;

  pb::BlockSpan& span = *request.file.add_bytes();
  span.set_upload(upload);
  const size_t first = Below(hosts_.size());
  for (const size_t home : {first, (first + 1) % hosts_.size()}) {
    hosts_[home].blocks.insert(upload);
    span.add_homes(hosts_[home].name);
    // Another master hears of the block only when the worker next registers.
    if (hosts_[home].master.lock() != process) hosts_[home].master.reset();
  }
  process->store.OpenUpload(upload, now_);
  request = {Request::Kind::kCommit, request.site, request.file};
  return false;
}

void StoreWorld::Check(const Catalog& catalog, const Truth& truth, bool is_final) const {
  for (const std::string& upload : truth.removed)
    Require(!catalog.HasFilesOf(upload), "a removed file is back");
  for (const std::string& upload : truth.kept) {
    // A master with no folder, which has met only a worker with no disk, cannot know of the rest.
    const bool is_excused = !is_final && has_begun_anew_ && !catalog.HasClosed(upload);
    Require(catalog.HasFilesOf(upload) || targeted_.contains(upload) || is_excused,
            "an acknowledged put is missing");
  }
}

void StoreWorld::CheckEnd() const {
  const CatalogLeader& leader = sites_[0].process->leader;
  Require(leader.CanChange() && leader.IsDurable(leader.latest()), "the store never recovers");
  Check(leader.catalog(), truth_, /*is_final=*/true);
  Require(leader.catalog().open_puts().empty(), "a put stays open");
  Require(CountVoters(leader.catalog()) == hosts_.size(), "a worker never gets its vote");
  for (const Host& host : hosts_) {
    Require(!leader.catalog().IsNewerThan(host.copy) &&
                host.copy.files().size() == leader.catalog().files().size(),
            "a worker's copy differs");
    for (const std::string& upload : host.blocks)
      Require(leader.catalog().HasFilesOf(upload), "a block that no file has is never deleted");
  }
  for (const auto& entry : leader.catalog().files()) {
    const auto holds = [&](const Host& host) {
      return host.blocks.contains(entry.second.upload());
    };
    Require(std::ranges::any_of(hosts_, holds), "a listed file has no block");
  }
}

}  // namespace logmill
