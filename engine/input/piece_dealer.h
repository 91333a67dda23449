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
  using Opener = std::function<std::unique_ptr<Source>(size_t)>;

  PieceDealer(size_t sources, Opener open) : open_(std::move(open)), end_(sources) {}

  // Calls `parse` with piece after piece, until none is left or any thread has thrown.
  void Deal(const std::function<void(const Piece&)>& parse);

  // No more is read from `source` and those after it. Pieces already read are still dealt.
  void StopAt(size_t source);

 private:
  using Lock = std::unique_lock<std::mutex>;

  void DealSources(Lock& lock, Piece& piece, const std::function<void(const Piece&)>& parse);
  void DealStream(Lock& lock, Source& stream, size_t source, Piece& piece,
                  const std::function<void(const Piece&)>& parse);
  void HelpStreams(Lock& lock, const std::function<void(const Piece&)>& parse);

  Opener open_;
  std::mutex mutex_;
  size_t end_;
  size_t source_ = 0;
  std::shared_ptr<Source> current_;
  size_t next_piece_ = 0;

  std::condition_variable changed_;
  size_t open_streams_ = 0;
  size_t helpers_ = 0;
  std::deque<Piece> read_ahead_;
  std::vector<Piece> spare_;
  bool failed_ = false;
};

}  // namespace logmill
