#include "engine/input/probe_table.h"

namespace logmill {

pb::ProbedFile SharedProbe::Whole() const {
  pb::ProbedFile whole = own;
  *whole.mutable_format() = contents->format;
  *whole.mutable_sampled_fields() = contents->sampled_fields;
  for (pb::Extent& extent : *whole.mutable_extents()) *extent.mutable_format() = contents->format;
  return whole;
}

SharedProbe ProbeTable::Share(pb::ProbedFile file) {
  pb::ProbedFile large;
  large.mutable_format()->Swap(file.mutable_format());
  large.mutable_sampled_fields()->Swap(file.mutable_sampled_fields());
  file.clear_format();
  for (pb::Extent& extent : *file.mutable_extents()) extent.clear_format();
  const std::string key = large.SerializeAsString();

  const std::lock_guard lock(mutex_);
  std::shared_ptr<const SharedProbe::Contents>& contents = contents_[key];
  if (!contents)
    contents = std::make_shared<SharedProbe::Contents>(
        SharedProbe::Contents{large.format(), large.sampled_fields()});
  return {std::move(file), contents};
}

}  // namespace logmill
