#include "engine/input/byte_stream.h"

namespace logmill {

bool ByteStream::Fill(ByteBuffer& buffer, size_t size) {
  while (buffer.size() < size) {
    const size_t missing = size - buffer.size();
    const size_t read = Read(buffer.Reserve(missing), missing);
    if (read == 0) return false;
    buffer.Grow(read);
  }
  return true;
}

Text PeekableStream::Peek(size_t size) {
  const size_t left = ahead_.size() - taken_;
  if (left < size && !ended_) {
    if (left > 0) std::memmove(ahead_.data(), ahead_.data() + taken_, left);
    ahead_.Truncate(left);
    taken_ = 0;
    ended_ = !inner_->Fill(ahead_, size);
  }
  return ahead_.text().substr(taken_);
}

size_t PeekableStream::Read(char* to, size_t size) {
  const Text ahead = ahead_.text().substr(taken_, size);
  if (ahead.empty()) return ended_ ? 0 : inner_->Read(to, size);
  Copy(ahead, to);
  taken_ += ahead.size();
  return ahead.size();
}

}  // namespace logmill
