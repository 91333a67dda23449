#include "master/roster.h"

#include "common/error.h"
#include "common/text.h"

namespace logmill {

namespace {

constexpr size_t kMostOrdersAtOnce = 1000;

// The name that the certificate was made for, or that name with a colon and more.
bool IsOwnName(const std::string& name, const std::string& holder) {
  constexpr size_t kLongestHolder = 64;  // A certificate has no room for more.
  return name.substr(0, kLongestHolder) == holder || name.starts_with(holder + ":");
}

// Without --name a worker goes by its address, or by its host and its data folder.
bool IsDefaultName(const pb::WorkerInfo& worker) {
  const std::string host = worker.address().substr(0, worker.address().rfind(':') + 1);
  return worker.name() == worker.address() || worker.name().starts_with(host + "/");
}

}  // namespace

void Roster::Remember(const std::map<std::string, pb::WorkerInfo>& known) {
  std::erase_if(members_, [&](const auto& entry) {
    return !entry.second.info.alive() && !known.contains(entry.first);
  });
  for (const auto& [name, worker] : known) {
    if (IsAlive(name)) continue;
    pb::WorkerInfo& info = members_[name].info;
    info.clear_allowed();
    info.MergeFrom(worker);
    info.set_alive(false);
  }
}

void Roster::CheckName(const pb::WorkerInfo& worker, bool may_take_any) const {
  const std::string& name = worker.name();
  if (name.empty() || name != Printable(name))
    Fail(Failure::kBadInput, "'{}' cannot be a worker's name", Printable(name));
  const bool is_own = IsOwnName(name, worker.holder());
  if (is_own && !MayBe(name, worker.holder())) return;  // It ousts the worker that had it.
  CheckHolder(name, worker.holder());
  if (Find(name) == nullptr && !is_own && !IsDefaultName(worker) && !may_take_any) {
    Fail(Failure::kRefused,
         "the name {0} belongs to a certificate made for it, not to that of {1}; call this worker "
         "{1} or {1}:{0}, or give it the credentials from: logmill certs DIR --workers {0}",
         name, worker.holder());
  }
  if (IsAlive(name) && Find(name)->address() != worker.address()) {
    // Not for good: that one may have just died, and will then soon count as lost.
    Fail(Failure::kSystem, "a worker at {} is called {} already; give each its own --name",
         Find(name)->address(), name);
  }
}

void Roster::Enrol(const pb::Registration& registration) {
  Member& member = members_[registration.worker().name()];
  if (std::exchange(member.incarnation, registration.incarnation()) != registration.incarnation()) {
    member.acknowledged = 0;
    member.orders.clear();
  }
  const uint64_t tasks_done = member.info.tasks_done();
  member.info = registration.worker();
  member.info.set_tasks_done(tasks_done);
  member.info.set_alive(true);
}

bool Roster::MayBe(const std::string& name, const std::string& holder) const {
  const pb::WorkerInfo* worker = Find(name);
  return worker == nullptr || worker->holder().empty() || worker->holder() == holder;
}

void Roster::CheckHolder(const std::string& name, const std::string& holder) const {
  if (MayBe(name, holder)) return;
  Fail(Failure::kRefused,
       "the name {0} belongs to the certificate of {1}, not to that of {2}; give this worker its "
       "own --name, or if {0} is gone for good, run: logmill workers forget {0}",
       name, Find(name)->holder(), holder);
}

void Roster::MarkLost(const std::string& name) {
  members_.at(name).info.set_alive(false);
  members_.at(name).orders.clear();
}

void Roster::CheckIsLost(const std::string& name) const {
  if (Find(name) == nullptr)
    Fail(Failure::kBadInput, "there is no worker '{}'; see: logmill workers", Printable(name));
  if (IsAlive(name)) Fail(Failure::kBadInput, "the worker {} is alive; stop it first", name);
}

void Roster::CountTask(const std::string& name) {
  pb::WorkerInfo& info = members_.at(name).info;
  info.set_tasks_done(info.tasks_done() + 1);
}

void Roster::Send(const std::string& name, pb::Order order) {
  if (!IsAlive(name)) return;
  members_.at(name).orders.push_back(std::move(order));
  on_order_(name);
}

void Roster::Broadcast(const pb::Order& order) {
  for (const auto& [name, member] : members_) Send(name, order);
}

pb::Orders Roster::Collect(const pb::Pulse& pulse) {
  Member& member = members_.at(pulse.name());
  member.info.set_bytes_stored(pulse.bytes_stored());
  member.info.set_takes_blocks(pulse.takes_blocks());
  for (; member.acknowledged < pulse.orders_taken() && !member.orders.empty();
       ++member.acknowledged)
    member.orders.pop_front();
  pb::Orders orders;
  const auto count = static_cast<ptrdiff_t>(std::min(member.orders.size(), kMostOrdersAtOnce));
  orders.mutable_orders()->Add(member.orders.begin(), member.orders.begin() + count);
  return orders;
}

const pb::WorkerInfo* Roster::Find(const std::string& name) const {
  const auto found = members_.find(name);
  return found == members_.end() ? nullptr : &found->second.info;
}

size_t Roster::CountAlive() const {
  return static_cast<size_t>(
      std::ranges::count_if(members_, [](const auto& entry) { return entry.second.info.alive(); }));
}

std::vector<std::string> Roster::BlockTakers() const {
  std::vector<std::string> names;
  for (const auto& [name, member] : members_) {
    if (member.info.alive() && member.info.takes_blocks()) names.push_back(name);
  }
  return names;
}

pb::WorkerList Roster::List() const {
  pb::WorkerList list;
  for (const auto& [name, member] : members_) *list.add_workers() = member.info;
  return list;
}

}  // namespace logmill
