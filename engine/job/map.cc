#include "engine/job/map.h"

#include <deque>
#include <map>

#include "common/error.h"
#include "engine/input/piece_dealer.h"
#include "engine/job/job_mapper.h"
#include "engine/job/tally.h"

namespace logmill {
namespace {

// For each piece, by its source and index, a tally for each job.
using PieceTallies = std::map<std::pair<size_t, size_t>, std::vector<pb::FileTally>>;

// All that one thread needs to map pieces.
class Lane {
 public:
  explicit Lane(const pb::Task& task) : task_(task) {
    for (const pb::Job& job : task.jobs()) mappers_.emplace_back(job, columns_);
  }

  // Returns false if every job has met a line that fails it.
  bool MapPiece(const Piece& piece) {
    const pb::Extent& extent = task_.extents(static_cast<int>(piece.source));
    if (std::exchange(source_, piece.source) != piece.source)
      rejects_kept_.assign(mappers_.size(), 0);
    std::vector<LineLedger> ledgers;
    ledgers.reserve(mappers_.size());
    for (const int kept : rejects_kept_)
      ledgers.emplace_back(extent.file(), piece.text.size(), kept < kRejectsKept);

    BatchReader& reader = ReaderFor(piece.format);
    for (Text text = piece.text; !text.empty();) {
      Batch& batch = reader.Next(text);
      for (size_t job = 0; job < mappers_.size(); ++job) {
        mappers_[job].Map(batch, reader, *piece.format, extent, ledgers[job]);
      }
    }

    bool any_alive = false;
    for (size_t job = 0; job < mappers_.size(); ++job) {
      const pb::FileTally& tally =
          tallies_[{piece.source, piece.index}].emplace_back(ledgers[job].tally());
      rejects_kept_[job] += tally.rejects_size();
      const bool strict = task_.jobs(static_cast<int>(job)).options().strict();
      any_alive |= !tally.has_fault() && !(strict && tally.rejected() > 0);
    }
    return any_alive;
  }

  void Finish(std::vector<MapOutput>& outputs, PieceTallies& tallies) && {
    for (size_t job = 0; job < mappers_.size(); ++job) {
      outputs[job].groups.Absorb(std::move(mappers_[job]).Finish(outputs[job].tally));
    }
    tallies.merge(tallies_);
  }

 private:
  BatchReader& ReaderFor(const std::shared_ptr<const pb::Format>& format) {
    if (format != format_ &&
        (!format_ || format->SerializeAsString() != format_->SerializeAsString())) {
      reader_ = std::make_unique<BatchReader>(*format, columns_);
    }
    format_ = format;
    return *reader_;
  }

  const pb::Task& task_;
  Names columns_;
  std::deque<JobMapper> mappers_;
  std::shared_ptr<const pb::Format> format_;
  std::unique_ptr<BatchReader> reader_;
  size_t source_ = SIZE_MAX;

  std::vector<int> rejects_kept_;
  PieceTallies tallies_;
};

}  // namespace

std::vector<MapOutput> Map(const pb::Task& task, const ExtentOpener& open, ThreadPool& pool,
                           const std::stop_token& stop) {
  PieceDealer dealer(static_cast<size_t>(task.extents_size()),
                     [&](size_t index) { return open(task.extents(static_cast<int>(index))); });
  std::mutex mutex;
  std::vector<MapOutput> outputs(static_cast<size_t>(task.jobs_size()));
  PieceTallies tallies;
  pool.RunLanes([&] {
    Lane lane(task);
    dealer.Deal([&](const Piece& piece) {
      FailIfStopped(stop);
      if (!lane.MapPiece(piece)) dealer.StopAt(piece.source);
    });
    const std::lock_guard lock(mutex);
    std::move(lane).Finish(outputs, tallies);
  });

  for (const auto& [piece, of_jobs] : tallies) {
    for (size_t job = 0; job < outputs.size(); ++job) AppendTally(of_jobs[job], outputs[job].tally);
  }
  return outputs;
}

}  // namespace logmill
