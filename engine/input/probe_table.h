#pragma once

#include <map>
#include <mutex>

#include "proto/plan.pb.h"

namespace logmill {

// What a probe found, with the large parts shared by all files that have the same.
struct SharedProbe {
  struct Contents {
    pb::Format format;
    google::protobuf::RepeatedPtrField<std::string> sampled_fields;
  };

  [[nodiscard]] pb::ProbedFile Whole() const;
  [[nodiscard]] std::shared_ptr<const pb::Format> format() const {
    return {contents, &contents->format};
  }

  pb::ProbedFile own;  // Without the contents, and its extents without their format.
  std::shared_ptr<const Contents> contents;
};

// Any thread may call it.
class ProbeTable {
 public:
  SharedProbe Share(pb::ProbedFile file);

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const SharedProbe::Contents>> contents_;
};

}  // namespace logmill
