#pragma once

#include <deque>
#include <functional>
#include <map>

#include "proto/master.pb.h"

namespace logmill {

// The workers that the master knows, and the orders that each has yet to acknowledge.
class Roster {
 public:
  // `on_order` is called with the name of each worker that has a new order.
  explicit Roster(std::function<void(const std::string&)> on_order)
      : on_order_(std::move(on_order)) {}

  // These become the workers that are away, unless they are alive.
  void Remember(const std::map<std::string, pb::WorkerInfo>& known);

  // Throws unless the worker's certificate has the right to its name, and no live worker at another
  // address has that name. `may_take_any` lets it have any name that is not in use.
  void CheckName(const pb::WorkerInfo& worker, bool may_take_any) const;
  void Enrol(const pb::Registration& registration);
  void CheckHolder(const std::string& name, const std::string& holder) const;
  void MarkLost(const std::string& name);
  void CheckIsLost(const std::string& name) const;
  void CountTask(const std::string& name);

  // An order for a worker that is not alive is dropped. Registering catches up on all that matters.
  void Send(const std::string& name, pb::Order order);
  void Broadcast(const pb::Order& order);

  // Drops the orders that the pulse acknowledges, and returns the next ones.
  pb::Orders Collect(const pb::Pulse& pulse);

  [[nodiscard]] const pb::WorkerInfo* Find(const std::string& name) const;
  [[nodiscard]] bool IsAlive(const std::string& name) const {
    return Find(name) != nullptr && Find(name)->alive();
  }
  [[nodiscard]] size_t CountAlive() const;
  [[nodiscard]] bool AllAlive() const { return CountAlive() == members_.size(); }
  [[nodiscard]] std::vector<std::string> BlockTakers() const;
  [[nodiscard]] pb::WorkerList List() const;

 private:
  struct Member {
    pb::WorkerInfo info;
    uint64_t incarnation = 0;
    uint64_t acknowledged = 0;
    std::deque<pb::Order> orders;
  };

  [[nodiscard]] bool MayBe(const std::string& name, const std::string& holder) const;

  std::map<std::string, Member> members_;
  std::function<void(const std::string&)> on_order_;
};

}  // namespace logmill
