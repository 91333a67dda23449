#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "engine/input/source.h"

namespace logmill {

// The shared cursor from which threads take the pieces of a split. Each stream is read by the
// thread that came to it first. Once other threads have nothing else to do, it reads ahead for
// them, so that one core inflates while the rest parse.
class PieceDealer {
 public:
  // Several threads may call these at once.
  using Opener = std::function<std::unique_ptr<Source>(size_t)>;
  using Parse = std::function<void(const Piece&)>;
  // Hears how many pieces a source has, as soon as that is known.
  using Count = std::function<void(size_t source, size_t pieces)>;

  PieceDealer(size_t sources, Opener open, Count count = nullptr)
      : open_(std::move(open)), count_(std::move(count)), end_(sources) {}

  // Calls `parse` with piece after piece, until none is left or any thread has thrown.
  void Deal(const Parse& parse);

  // No more is read from `source` and those after it. Pieces already read are still dealt.
  void StopAt(size_t source);

 private:
  using Lock = std::unique_lock<std::mutex>;

  // One whose pieces any thread may read.
  struct Shared {
    std::shared_ptr<Source> source;
    size_t number;
    size_t pieces;
    size_t next_piece = 0;
  };

  void DealSources(Lock& lock, Piece& piece, const Parse& parse);
  void DealShared(Lock& lock, Piece& piece, const Parse& parse);
  void OpenNext(Lock& lock, Piece& piece, const Parse& parse);
  void DealStream(Lock& lock, Source& stream, size_t number, Piece& piece, const Parse& parse);

  Opener open_;
  Count count_;
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t next_source_ = 0;
  size_t end_;
  std::deque<Shared> shared_;
  std::deque<Piece> read_ahead_;
  std::vector<Piece> spare_;
  size_t suppliers_ = 0;  // Threads that are opening a source or reading a stream.
  size_t helpers_ = 0;    // Those that have found no source left.
  bool failed_ = false;
};

}  // namespace logmill
