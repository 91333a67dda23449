// Tells a change of offset, as for daylight saving, from servers in different zones.
#pragma once

#include <map>
#include <vector>

#include "engine/format/timestamp.h"
#include "proto/task.pb.h"

namespace logmill {

class OffsetTracker {
 public:
  void Note(const Timestamp& stamp) {
    const int64_t instant = stamp.wall - stamp.offset;
    const Key key(stamp.offset, instant / kSecondsPerDay);
    if (current_ == nullptr || key != current_key_) [[unlikely]] {
      current_key_ = key;
      current_ = &spans_.try_emplace(key, instant, instant).first->second;
    }
    current_->first = std::min(current_->first, instant);
    current_->second = std::max(current_->second, instant);
  }

  void AddTo(pb::Tally& tally) const;

 private:
  using Key = std::pair<int32_t, int64_t>;   // An offset and a day.
  using Span = std::pair<int64_t, int64_t>;  // The first and last instant.

  std::map<Key, Span> spans_;
  Key current_key_;
  Span* current_ = nullptr;
};

// Throws if offsets run side by side: two overlap, or one is back within a week of being left.
void CheckOffsets(std::vector<pb::OffsetSpan> spans);

}  // namespace logmill
