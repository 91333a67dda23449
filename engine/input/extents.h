// A job may have very many files, nearly all in one format. So in a list of extents, one without a
// format has that of the extent before it.
#pragma once

#include "proto/plan.pb.h"

namespace logmill {

using Extents = google::protobuf::RepeatedPtrField<pb::Extent>;

// Adds to a list, leaving out each format that repeats the one before.
class ExtentAdder {
 public:
  explicit ExtentAdder(Extents& list) : list_(list) {}

  pb::Extent& Add(pb::Extent extent, const std::shared_ptr<const pb::Format>& format) {
    const bool repeats =
        last_ == format || (last_ && last_->SerializeAsString() == format->SerializeAsString());
    repeats ? extent.clear_format() : static_cast<void>(*extent.mutable_format() = *format);
    last_ = format;
    return *list_.Add() = std::move(extent);
  }

 private:
  Extents& list_;
  std::shared_ptr<const pb::Format> last_;
};

inline bool IsPipe(const pb::Extent& extent) {
  return extent.has_local() && !extent.local().has_pin();
}

inline bool LiesInItsFile(const pb::Extent& extent) {
  const pb::Extent::Local& local = extent.local();
  const uint64_t size = local.pin().size();
  if (!local.has_length()) return !local.has_pin() || local.first_line() <= size;
  return local.first_line() <= local.offset() && local.offset() <= size &&
         local.length() <= size - local.offset();
}

// The format of each extent of a list.
inline std::vector<const pb::Format*> FormatsOf(const Extents& list) {
  std::vector<const pb::Format*> formats;
  for (const pb::Extent& extent : list)
    formats.push_back(extent.has_format() || formats.empty() ? &extent.format() : formats.back());
  return formats;
}

inline pb::Extent WithFormat(pb::Extent extent, const pb::Format& format) {
  if (!extent.has_format()) *extent.mutable_format() = format;
  return extent;
}

}  // namespace logmill
