#pragma once

#include <map>
#include <mutex>

#include "engine/input/extents.h"
#include "engine/input/source.h"
#include "proto/task.pb.h"

namespace logmill {

// Puts the tallies of a map's pieces, which end in any order, back in the order of the input. The
// result stays small however many files there are. Any thread may call it.
class PieceTallies {
 public:
  PieceTallies(const Extents& extents, size_t jobs) : extents_(extents), jobs_(jobs) {}

  // `of_jobs` has a tally for each job.
  void Add(const Piece& piece, std::vector<pb::FileTally> of_jobs);
  void NotePieceCount(size_t source, size_t count);

  std::vector<pb::Tally> Finish() &&;

 private:
  struct OfSource {
    std::vector<pb::Tally> whole;  // Of the pieces before `next`.
    size_t next = 0;
    std::map<size_t, std::vector<pb::FileTally>> early;
    std::optional<size_t> count;
  };

  struct OfJob {
    pb::Tally tally;
    int rejects = 0;  // Those that are kept, of the files that have ended.
    bool has_refusal = false;
    // The entries that take the counts of other files, by what the files must agree in.
    std::map<std::pair<pb::Extent::Sizing, std::string>, int> sums;
  };

  void AppendFinishedSources();
  void Append(size_t source, const OfSource& tallies);
  static void CloseLastFile(const pb::Extent& extent, OfJob& job);

  const Extents& extents_;
  std::mutex mutex_;
  std::map<size_t, OfSource> sources_;
  size_t next_source_ = 0;
  const pb::Extent* last_ = nullptr;  // The extent that was appended last.
  std::vector<OfJob> jobs_;
};

}  // namespace logmill
