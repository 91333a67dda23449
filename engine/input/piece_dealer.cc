#include "engine/input/piece_dealer.h"

namespace logmill {
namespace {

template <typename Work>
void Unlocked(std::unique_lock<std::mutex>& lock, Work work) {
  lock.unlock();
  work();
  lock.lock();
}

}  // namespace

void PieceDealer::Deal(const std::function<void(const Piece&)>& parse) {
  Lock lock(mutex_);
  try {
    Piece piece;
    DealSources(lock, piece, parse);
    HelpStreams(lock, parse);
  } catch (...) {
    if (!lock) lock.lock();
    failed_ = true;
    end_ = 0;
    changed_.notify_all();
    throw;
  }
}

void PieceDealer::StopAt(size_t source) {
  const std::lock_guard lock(mutex_);
  end_ = std::min(end_, source);
}

void PieceDealer::DealSources(Lock& lock, Piece& piece,
                              const std::function<void(const Piece&)>& parse) {
  while (source_ < end_) {
    if (!current_) current_ = open_(source_);
    const std::shared_ptr<Source> source = current_;
    const std::optional<size_t> count = source->PieceCount();
    piece.source = source_;
    piece.index = next_piece_++;
    if (next_piece_ >= count.value_or(0)) {
      current_.reset();
      next_piece_ = 0;
      ++source_;
    }

    if (!count) {
      DealStream(lock, *source, piece.source, piece, parse);
    } else if (*count > 0) {
      Unlocked(lock, [&] {
        source->Read(piece.index, piece);
        parse(piece);
      });
    }
  }
}

void PieceDealer::DealStream(Lock& lock, Source& stream, size_t source, Piece& piece,
                             const std::function<void(const Piece&)>& parse) {
  constexpr size_t kAheadPerHelper = 4;
  ++open_streams_;
  for (size_t index = 0; source < end_; ++index) {
    bool more = false;
    Unlocked(lock, [&] { more = stream.Read(index, piece); });
    if (!more) break;
    piece.source = source;
    piece.index = index;
    if (read_ahead_.size() >= kAheadPerHelper * helpers_) {
      Unlocked(lock, [&] { parse(piece); });
      continue;
    }
    read_ahead_.push_back(std::move(piece));
    if (spare_.empty()) spare_.emplace_back();
    piece = std::move(spare_.back());
    spare_.pop_back();
    changed_.notify_one();
  }
  --open_streams_;
  changed_.notify_all();
}

void PieceDealer::HelpStreams(Lock& lock, const std::function<void(const Piece&)>& parse) {
  ++helpers_;
  while (true) {
    changed_.wait(lock, [this] { return failed_ || open_streams_ == 0 || !read_ahead_.empty(); });
    if (failed_ || read_ahead_.empty()) return;
    Piece piece = std::move(read_ahead_.front());
    read_ahead_.pop_front();
    Unlocked(lock, [&] { parse(piece); });
    spare_.push_back(std::move(piece));
  }
}

}  // namespace logmill
