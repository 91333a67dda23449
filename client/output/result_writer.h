#pragma once

#include "client/outcome.h"
#include "common/file.h"
#include "common/thread_pool.h"
#include "engine/rows/run.h"
#include "proto/plan.pb.h"

namespace logmill {

using RowVisitor = std::function<bool(std::span<const Text> cells)>;

// One job's result, which can be read any number of times.
class Result {
 public:
  Result(const Outcome& outcome, int job, ThreadPool& pool)
      : outcome_(outcome), index_(job), pool_(pool) {}

  [[nodiscard]] const pb::Job& job() const { return outcome_.submission.plan().jobs(index_); }
  [[nodiscard]] ThreadPool& pool() const { return pool_; }

  // How many rows the job made, before --top.
  [[nodiscard]] uint64_t rows() const { return outcome_.submission.results(index_).rows(); }
  // False for a report's job that has kept only the rows of its page.
  [[nodiscard]] bool is_whole() const;

  // Both show the rows in order, as far as --top lets them, until the visitor returns false.
  void Visit(const RowVisitor& visit) const;
  void VisitEncoded(const std::function<bool(Text row)>& visit) const;

 private:
  const Outcome& outcome_;
  int index_;
  ThreadPool& pool_;
};

// Writes the result of `job` in order, as its --top, --as and --separator say. A terminal that was
// asked for nothing in particular gets only the first rows; returns how many, in that case.
std::optional<uint64_t> WriteResult(const pb::Job& job, std::vector<Run> runs, File& to,
                                    bool on_terminal, ThreadPool& pool);

}  // namespace logmill
