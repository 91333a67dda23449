#include "engine/job/piece_tallies.h"

#include "engine/job/tally.h"

namespace logmill {

void PieceTallies::Add(const Piece& piece, std::vector<pb::FileTally> of_jobs) {
  const std::lock_guard lock(mutex_);
  OfSource& source = sources_[piece.source];
  source.whole.resize(jobs_.size());
  source.early.emplace(piece.index, std::move(of_jobs));
  while (const auto next = source.early.extract(source.next)) {
    for (size_t job = 0; job < jobs_.size(); ++job)
      AppendTally(next.mapped()[job], source.whole[job]);
    ++source.next;
  }
  AppendFinishedSources();
}

void PieceTallies::NotePieceCount(size_t source, size_t count) {
  const std::lock_guard lock(mutex_);
  sources_[source].count = count;
  AppendFinishedSources();
}

void PieceTallies::AppendFinishedSources() {
  for (auto first = sources_.begin(); first != sources_.end() && first->first == next_source_ &&
                                      first->second.count == first->second.next;
       first = sources_.erase(first)) {
    Append(next_source_++, first->second);
  }
}

void PieceTallies::Append(size_t source, const OfSource& tallies) {
  if (tallies.whole.empty()) return;
  const pb::Extent& extent = extents_[static_cast<int>(source)];
  for (size_t job = 0; job < jobs_.size(); ++job) {
    if (last_ != nullptr && last_->file() != extent.file()) CloseLastFile(*last_, jobs_[job]);
    AppendTally(tallies.whole[job], jobs_[job].tally);
  }
  last_ = &extent;
}

// A file between a map's first and last is all there, so no other map can change the verdict on it.
void PieceTallies::CloseLastFile(const pb::Extent& extent, OfJob& job) {
  constexpr int kFilesKeptApart = 100;
  auto& files = *job.tally.mutable_files();
  pb::FileTally& file = *files.rbegin();
  const bool is_needed =
      (job.rejects < kMostRejectsListed && !file.rejects().empty()) ||
      (files.size() > 1 && RefusesJob(file) && !std::exchange(job.has_refusal, true));
  job.rejects += file.rejects_size();
  if (is_needed || files.size() <= kFilesKeptApart || extent.sizing() == pb::Extent::UNSTATED)
    return;
  file.clear_rejects();
  file.clear_fault();
  const auto [sum, is_new] =
      job.sums.try_emplace({extent.sizing(), extent.local().worker()}, files.size() - 1);
  if (is_new) return;
  AddCounts(file, files[sum->second]);
  files.RemoveLast();
}

std::vector<pb::Tally> PieceTallies::Finish() && {
  for (const auto& [source, tallies] : sources_) Append(source, tallies);
  std::vector<pb::Tally> tallies;
  for (OfJob& job : jobs_) tallies.push_back(std::move(job.tally));
  return tallies;
}

}  // namespace logmill
