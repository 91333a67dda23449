// The accounting of lines: lines = counted + filtered + rejected + skipped, always.
#pragma once

#include <string>

#include "proto/task.pb.h"

namespace logmill {

inline constexpr int kRejectsKept = 5;          // For each file.
inline constexpr int kMostRejectsListed = 100;  // The most that any output lists.

void AddCounts(const pb::FileTally& more, pb::FileTally& sum);

// Whether this file, which is all there, leaves any job with no right answer.
bool RefusesJob(const pb::FileTally& file);

// Adds the lines that come next in the input, so that their line numbers become the file's.
void AppendTally(const pb::FileTally& next, pb::Tally& tally);
void AppendTally(const pb::Tally& next, pb::Tally& tally);

// The counts of all files together.
pb::FileTally TotalOf(const pb::Tally& tally);

pb::Headway HeadwayOf(const pb::FileTally& lines, uint64_t bytes_as_kept);

// With its worker, if it is some worker's own log.
std::string NameOf(const pb::InputFile& file);

// Throws if some line shows that the job has no right answer.
void CheckLines(const pb::Tally& tally, const pb::Job& job, const pb::Plan& plan);

// Throws if some file shows that the job has no right answer, whatever the others hold.
void CheckFiles(const pb::Tally& tally, const pb::Job& job, const pb::Plan& plan);

// Throws if the tally of a job's whole input shows that it has no right answer.
void CheckTally(const pb::Tally& tally, const pb::Job& job, const pb::Plan& plan);

}  // namespace logmill
