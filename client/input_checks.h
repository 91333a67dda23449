// What the probes of a scan's files show about them together, before any line is counted.
#pragma once

#include <span>

#include "engine/format/parser.h"
#include "engine/input/probe_table.h"

namespace logmill {

// With its worker, and safe to print.
std::string ShownName(const pb::ProbedFile& file);

// Which of the files hold no requests of their own, and are named in the summary instead. Throws if
// that is all of them, unless they are only a part of the job's input.
std::vector<bool> LeaveOut(std::span<const SharedProbe> files, const pb::JobOptions& reading,
                           bool are_a_part, pb::Presentation& presentation);

// Whether any line really has the field shows only after the scan.
bool MayHave(const pb::ProbedFile& file, const std::string& field);

// Throws if a job that uses these fields would have to guess at one of the files.
void CheckNoDoubts(std::span<const pb::ProbedFile> files, const Names& fields_in_use);

// Throws if --field names a key that no file has.
void CheckChoices(std::span<const pb::ProbedFile> files, const pb::JobOptions& reading,
                  const Names& sampled);

}  // namespace logmill
