#pragma once

#include <deque>
#include <map>

#include "proto/master.pb.h"

namespace logmill {

// The workers that have registered, and the orders that each has yet to acknowledge.
class Roster {
 public:
  // Throws if a live worker at another address has the same name.
  void Enrol(const pb::Registration& registration);
  void MarkLost(const std::string& name);
  void CountTask(const std::string& name);

  // Fills in the addresses that a task fetches from.
  void Send(const std::string& name, pb::Order order);

  // Drops the orders that the pulse acknowledges, and returns the rest.
  pb::Orders Collect(const pb::Pulse& pulse);

  [[nodiscard]] std::vector<std::string> Alive() const;
  [[nodiscard]] const std::string& AddressOf(const std::string& name) const {
    return members_.at(name).info.address();
  }
  [[nodiscard]] pb::WorkerList List() const;

 private:
  struct Member {
    pb::WorkerInfo info;
    uint64_t incarnation = 0;
    uint64_t acknowledged = 0;
    std::deque<pb::Order> orders;
  };

  std::map<std::string, Member> members_;
};

}  // namespace logmill
