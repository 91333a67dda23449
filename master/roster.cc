#include "master/roster.h"

#include "common/error.h"
#include "common/text.h"

namespace logmill {

void Roster::Enrol(const pb::Registration& registration) {
  const std::string& name = registration.name();
  if (name.empty() || name != Printable(name))
    Fail(Failure::kBadInput, "'{}' cannot be a worker's name", Printable(name));
  Member& member = members_[name];
  if (member.info.alive() && member.info.address() != registration.address()) {
    // Not for good: that one may have just died, and will then soon count as lost.
    Fail(Failure::kSystem, "a worker at {} is called {} already; give each its own --name",
         member.info.address(), name);
  }
  if (std::exchange(member.incarnation, registration.incarnation()) != registration.incarnation()) {
    member.acknowledged = 0;
    member.orders.clear();
  }
  member.info.set_name(name);
  member.info.set_alive(true);
  member.info.set_address(registration.address());
  member.info.set_threads(registration.threads());
}

void Roster::MarkLost(const std::string& name) {
  members_.at(name).info.set_alive(false);
  members_.at(name).orders.clear();
}

void Roster::CountTask(const std::string& name) {
  pb::WorkerInfo& info = members_.at(name).info;
  info.set_tasks_done(info.tasks_done() + 1);
}

void Roster::Send(const std::string& name, pb::Order order) {
  if (order.has_start()) {
    for (pb::Output& input : *order.mutable_start()->mutable_inputs())
      input.set_address(AddressOf(input.worker()));
  }
  members_.at(name).orders.push_back(std::move(order));
}

pb::Orders Roster::Collect(const pb::Pulse& pulse) {
  Member& member = members_.at(pulse.name());
  member.info.set_bytes_stored(pulse.bytes_stored());
  for (; member.acknowledged < pulse.orders_taken() && !member.orders.empty();
       ++member.acknowledged) {
    member.orders.pop_front();
  }
  pb::Orders orders;
  orders.mutable_orders()->Add(member.orders.begin(), member.orders.end());
  return orders;
}

std::vector<std::string> Roster::Alive() const {
  std::vector<std::string> names;
  for (const auto& [name, member] : members_) {
    if (member.info.alive()) names.push_back(name);
  }
  return names;
}

pb::WorkerList Roster::List() const {
  pb::WorkerList list;
  for (const auto& [name, member] : members_) *list.add_workers() = member.info;
  return list;
}

}  // namespace logmill
