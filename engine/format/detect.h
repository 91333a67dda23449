#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/bytes.h"
#include "proto/plan.pb.h"

namespace logmill {

struct Detection {
  pb::Format format;
  bool sure = false;  // If not, a longer sample may tell more. The format is the best guess.
};

// Settles each file's format from the options of a job and a sample of the file.
// Any thread may call it.
class FormatDetector {
 public:
  // `fields_in_use` help to tell a row of column names from data. Throws a usage error for
  // options that make no format.
  FormatDetector(const pb::JobOptions& options, std::vector<std::string> fields_in_use);

  [[nodiscard]] const pb::JobOptions& options() const { return options_; }

  // `sample` is whole lines, and padded. In a container's log, other messages are to be expected.
  [[nodiscard]] Detection Detect(Text sample, bool in_container) const;

 private:
  pb::JobOptions options_;
  std::vector<std::string> fields_in_use_;
  std::optional<pb::Format> given_;
};

// Whether these lines are from nginx's or Apache's error log.
bool IsErrorLog(Text sample);

// What to try for a file that is full of lines like this one, as in "try --delimiter '|'".
std::string FormatHint(Text line);

// The delimiter that a line plainly has, or nothing.
Text LikelyDelimiter(Text line);

}  // namespace logmill
