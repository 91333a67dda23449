#include "engine/input/piece_dealer.h"
#include <utility>

namespace logmill {
namespace {

template <typename Work>
void Unlocked(std::unique_lock<std::mutex>& lock, Work work) {
  lock.unlock();
  work();
  lock.lock();
}

}  // namespace

void PieceDealer::Deal(const Parse& parse) {
  Lock lock(mutex_);
  try {
    Piece piece;
    DealSources(lock, piece, parse);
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

void PieceDealer::DealSources(Lock& lock, Piece& piece, const Parse& parse) {
  for (bool helping = false; !failed_;) {
    if (!shared_.empty()) {
      DealShared(lock, piece, parse);
    } else if (next_source_ < end_) {
      OpenNext(lock, piece, parse);
    } else if (!std::exchange(helping, true)) {
      ++helpers_;
    } else if (!read_ahead_.empty()) {
      spare_.push_back(std::exchange(piece, std::move(read_ahead_.front())));
      read_ahead_.pop_front();
      Unlocked(lock, [&] { parse(piece); });
    } else if (suppliers_ > 0) {
      changed_.wait(lock);
    } else {
      return;
    }
  }
}

void PieceDealer::DealShared(Lock& lock, Piece& piece, const Parse& parse) {
  Shared& first = shared_.front();
  std::shared_ptr<Source> source = first.source;
  piece.source = first.number;
  piece.index = first.next_piece++;
  if (first.next_piece == first.pieces || first.number >= end_) shared_.pop_front();
  if (piece.source >= end_) return;
  Unlocked(lock, [&] {
    std::exchange(source, nullptr)->Read(piece.index, piece);  // The last reader closes it.
    parse(piece);
  });
}

void PieceDealer::OpenNext(Lock& lock, Piece& piece, const Parse& parse) {
  const size_t number = next_source_++;
  ++suppliers_;
  std::shared_ptr<Source> source;
  Unlocked(lock, [&] { source = open_(number); });
  const std::optional<size_t> pieces = source->PieceCount();
  if (pieces && count_) count_(number, *pieces);
  if (!pieces) DealStream(lock, *source, number, piece, parse);
  if (pieces > 0) shared_.push_back({std::move(source), number, *pieces});
  --suppliers_;
  changed_.notify_all();
}

void PieceDealer::DealStream(Lock& lock, Source& stream, size_t number, Piece& piece,
                             const Parse& parse) {
  constexpr size_t kAheadPerHelper = 8;
  constexpr size_t kWorthWaking = 4;  // It takes the reader's time, and all wait for the reader.
  for (size_t index = 0; number < end_; ++index) {
    bool more = false;
    Unlocked(lock, [&] { more = stream.Read(index, piece); });
    if (!more && count_) count_(number, index);
    if (!more) return;
    piece.source = number;
    piece.index = index;
    if (read_ahead_.size() >= kAheadPerHelper * helpers_) {
      Unlocked(lock, [&] { parse(piece); });
      continue;
    }
    read_ahead_.push_back(std::move(piece));
    if (spare_.empty()) spare_.emplace_back();
    piece = std::move(spare_.back());
    spare_.pop_back();
    if (read_ahead_.size() >= kWorthWaking) changed_.notify_one();
  }
}

}  // namespace logmill
