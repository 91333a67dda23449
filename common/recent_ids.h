#pragma once

#include <algorithm>
#include <deque>
#include <string>

namespace logmill {

// The last thousand ids that were dropped. Work that was under way may still deliver for one.
class RecentIds {
 public:
  void Add(const std::string& id) {
    ids_.push_back(id);
    if (ids_.size() > 1000) ids_.pop_front();
  }

  [[nodiscard]] bool Has(const std::string& id) const { return std::ranges::count(ids_, id) > 0; }

 private:
  std::deque<std::string> ids_;
};

}  // namespace logmill
