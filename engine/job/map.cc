#include "engine/job/map.h"

#include <deque>

#include "common/error.h"
#include "engine/input/piece_dealer.h"
#include "engine/input/recording.h"
#include "engine/job/job_mapper.h"
#include "engine/job/line_validator.h"
#include "engine/job/piece_tallies.h"
#include "engine/job/tally.h"

namespace logmill {
namespace {

using Jobs = std::span<const pb::Job* const>;

// All that one thread needs to map pieces.
class Lane {
 public:
  Lane(const pb::Task& task, Jobs jobs, MapCounters& counters)
      : task_(task), jobs_(jobs), counters_(counters), proxies_(jobs[0]->options()) {
    for (const pb::Job* job : jobs) mappers_.emplace_back(*job, columns_, jobs.size());
    if (jobs[0]->options().validate()) validator_.emplace(*jobs[0], columns_);
  }

  // Returns false if every job has met a line that fails it.
  bool MapPiece(const Piece& piece, PieceTallies& tallies) {
    const pb::Extent& extent = task_.extents(static_cast<int>(piece.source));
    if (std::exchange(source_, piece.source) != piece.source)
      rejects_kept_.assign(mappers_.size(), 0);
    std::vector<LineLedger> ledgers;
    ledgers.reserve(mappers_.size());
    for (const int kept : rejects_kept_)
      ledgers.emplace_back(extent.file(), piece.text.size(), kept < kRejectsKept);

    BatchReader& reader = ReaderFor(piece.format);
    for (Text text = piece.text; Batch* batch = reader.Next(text);) {
      if (validator_) validator_->Check(*batch, *piece.format);
      for (size_t job = 0; job < mappers_.size(); ++job) {
        mappers_[job].Map(*batch, reader, *piece.format, extent, ledgers[job]);
      }
    }

    bool any_alive = false;
    std::vector<pb::FileTally> of_jobs;
    for (size_t job = 0; job < mappers_.size(); ++job) {
      const pb::FileTally& tally = of_jobs.emplace_back(ledgers[job].tally());
      rejects_kept_[job] += tally.rejects_size();
      const bool strict = jobs_[job]->options().strict();
      any_alive |= !tally.has_fault() && !(strict && tally.rejected() > 0);
    }
    counters_.bytes += piece.kept_size;
    counters_.lines += of_jobs[0].lines();
    counters_.rejected += of_jobs[0].rejected();
    tallies.Add(piece, std::move(of_jobs));
    return any_alive;
  }

  void Finish(std::span<MapOutput> outputs) && {
    CloseReader();
    for (size_t job = 0; job < mappers_.size(); ++job) {
      if (mappers_[job].Uses("host")) AddForwarding(forwarding_, outputs[job].tally);
      std::move(mappers_[job]).FinishInto(outputs[job].groups, outputs[job].tally);
    }
  }

 private:
  BatchReader& ReaderFor(const std::shared_ptr<const pb::Format>& format) {
    if (format != format_ &&
        (!format_ || format->SerializeAsString() != format_->SerializeAsString())) {
      CloseReader();
      reader_ = std::make_unique<BatchReader>(*format, columns_, proxies_);
    }
    format_ = format;
    return *reader_;
  }

  void CloseReader() {
    if (reader_) reader_->forwarding().AddTo(forwarding_);
    reader_.reset();
  }

  const pb::Task& task_;
  Jobs jobs_;
  MapCounters& counters_;
  const Proxies proxies_;
  pb::Tally forwarding_;
  std::optional<LineValidator> validator_;
  Names columns_;
  std::deque<JobMapper> mappers_;
  std::shared_ptr<const pb::Format> format_;
  std::unique_ptr<BatchReader> reader_;
  size_t source_ = SIZE_MAX;

  std::vector<int> rejects_kept_;
};

void MapOnce(const pb::Task& task, Jobs jobs, const PieceDealer::Opener& open, ThreadPool& pool,
             MapCounters& counters, const std::stop_token& stop, std::span<MapOutput> outputs) {
  PieceTallies tallies(task.extents(), jobs.size());
  PieceDealer dealer(static_cast<size_t>(task.extents_size()), open,
                     std::bind_front(&PieceTallies::NotePieceCount, &tallies));
  std::mutex mutex;
  pool.RunLanes([&] {
    Lane lane(task, jobs, counters);
    dealer.Deal([&](const Piece& piece) {
      FailIfStopped(stop);
      if (!lane.MapPiece(piece, tallies)) dealer.StopAt(piece.source);
    });
    const std::lock_guard lock(mutex);
    std::move(lane).Finish(outputs);
  });
  MapOutput* output = outputs.data();
  for (const pb::Tally& tally : std::move(tallies).Finish()) AppendTally(tally, (output++)->tally);
}

}  // namespace

std::vector<MapOutput> Map(const pb::Task& task, const ExtentOpener& open, ThreadPool& pool,
                           MapCounters& counters, const std::stop_token& stop) {
  const std::vector<const pb::Job*> jobs(task.jobs().pointer_begin(), task.jobs().pointer_end());
  // If the jobs' tables do not all fit a thread's workspace, the input is read more than once.
  const size_t at_once = std::max<size_t>(WorkspaceLimit() / GroupTable::kSmallestWorkspace, 1);
  const std::vector<const pb::Format*> formats = FormatsOf(task.extents());
  std::vector<std::unique_ptr<Recording>> recordings(jobs.size() > at_once ? formats.size() : 0);
  const auto open_source = [&](size_t index) {
    const pb::Extent extent = WithFormat(task.extents(static_cast<int>(index)), *formats[index]);
    if (recordings.empty() || !IsPipe(extent)) return open(extent);
    if (!recordings[index]) recordings[index] = std::make_unique<Recording>(*open(extent));
    return recordings[index]->Play();
  };

  std::vector<MapOutput> outputs(jobs.size());
  MapCounters repeated;
  for (size_t first = 0; first < jobs.size(); first += at_once) {
    const size_t count = std::min(at_once, jobs.size() - first);
    MapOnce(task, Jobs(jobs).subspan(first, count), open_source, pool,
            first == 0 ? counters : repeated, stop, std::span(outputs).subspan(first, count));
  }
  return outputs;
}

}  // namespace logmill
