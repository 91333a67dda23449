#include "engine/input/decompress.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#include <new>
#include <optional>

#include "common/error.h"
#include "common/memory.h"

namespace logmill {
namespace {

struct Progress {
  size_t consumed;
  size_t produced;
  bool member_ended;
  bool corrupt;
};

// Each codec reads one member, and is made anew for the next.
class Codec {
 public:
  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;
  virtual Progress Step(Text in, char* to, size_t size) = 0;

  // How much of its output it keeps at most, once it has read its header.
  [[nodiscard]] virtual uint64_t Window() const { return 0; }

 protected:
  // These libraries all copy zlib's stream struct.
  template <typename Stream>
  static void Aim(Stream& stream, Text in, char* to, size_t size) {
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(in.data()));
    stream.avail_in = static_cast<uint32_t>(in.size());
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(to);
    stream.avail_out = static_cast<uint32_t>(size);
  }
};

class Gzip final : public Codec {
 public:
  Gzip() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    isal_gzip_header_init(&header_);
  }
  Progress Step(Text in, char* to, size_t size) override {
    Aim(state_, in, to, size);
    // ISA-L loses its place in a header that spans two calls unless the caller keeps the header.
    const int status =
        in_header_ ? isal_read_gzip_header(&state_, &header_) : isal_inflate(&state_);
    in_header_ = in_header_ && status != ISAL_DECOMP_OK;
    return {in.size() - state_.avail_in, size - state_.avail_out,
            state_.block_state == ISAL_BLOCK_FINISH, status < 0 || status == ISAL_NEED_DICT};
  }

 private:
  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = true;
};

class Bzip2 final : public Codec {
 public:
  Bzip2() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bzip2() override { BZ2_bzDecompressEnd(&stream_); }
  Progress Step(Text in, char* to, size_t size) override {
    Aim(stream_, in, to, size);
    const int status = BZ2_bzDecompress(&stream_);
    return {in.size() - stream_.avail_in, size - stream_.avail_out, status == BZ_STREAM_END,
            status < 0};
  }

 private:
  bz_stream stream_{};
};

class Xz final : public Codec {
 public:
  Xz() {
    if (lzma_stream_decoder(&stream_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }
  ~Xz() override { lzma_end(&stream_); }
  Progress Step(Text in, char* to, size_t size) override {
    Aim(stream_, in, to, size);
    const lzma_ret status = lzma_code(&stream_, LZMA_RUN);
    return {in.size() - stream_.avail_in, size - stream_.avail_out, status == LZMA_STREAM_END,
            status > LZMA_STREAM_END && status != LZMA_BUF_ERROR};
  }
  [[nodiscard]] uint64_t Window() const override { return lzma_memusage(&stream_); }

 private:
  lzma_stream stream_{};
};

class Zstd final : public Codec {
 public:
  Zstd() {
    if (context_ == nullptr) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, 31);  // As `zstd --long=31` writes.
  }
  ~Zstd() override { ZSTD_freeDCtx(context_); }
  Progress Step(Text in, char* to, size_t size) override {
    ZSTD_inBuffer input{in.data(), in.size(), 0};
    ZSTD_outBuffer output{to, size, 0};
    const size_t status = ZSTD_decompressStream(context_, &output, &input);
    return {input.pos, output.pos, status == 0, ZSTD_isError(status) != 0};
  }
  [[nodiscard]] uint64_t Window() const override { return ZSTD_sizeof_DCtx(context_); }

 private:
  ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

std::unique_ptr<Codec> MakeCodec(Text compression) {
  if (compression == "gzip") return std::make_unique<Gzip>();
  if (compression == "bzip2") return std::make_unique<Bzip2>();
  if (compression == "xz") return std::make_unique<Xz>();
  return std::make_unique<Zstd>();
}

class Decompressor final : public ByteStream {
 public:
  Decompressor(std::unique_ptr<PeekableStream> in, std::string name)
      : in_(std::move(in)), name_(std::move(name)), compression_(DetectCompression(*in_)) {}

  size_t Read(char* to, size_t size) override {
    while (codec_ || StartMember()) {
      const Text in = MoreInput();
      const Progress progress = codec_->Step(in, to, size);
      in_->Skip(progress.consumed);
      if (progress.corrupt) Refuse("is corrupt");
      CountWindow(progress.produced);
      if (progress.member_ended) {
        codec_.reset();
        window_.reset();
      }
      if (progress.produced > 0) return progress.produced;
      if (codec_ && in.empty()) Refuse("is cut short");
    }
    return 0;
  }

 private:
  Text MoreInput() { return in_->Peek(in_->Peek(0).empty() ? 128 << 10 : 0); }

  bool StartMember() {
    for (Text in; !(in = MoreInput()).empty();) {
      const size_t padding = std::min(in.find_first_not_of('\0'), in.size());
      in_->Skip(padding);
      if (padding == in.size()) continue;
      if (DetectCompression(*in_) != compression_) Refuse("is followed by other bytes");
      codec_ = MakeCodec(compression_);
      window_.emplace();
      produced_ = 0;
      return true;
    }
    return false;
  }

  // A window takes memory only as it fills, so a small file is read whatever it asks for.
  void CountWindow(size_t produced) {
    const uint64_t most = codec_->Window();
    const uint64_t used = std::min(produced_ += produced, most);
    if (used > Reservation::Largest()) {
      Refuse(
          fmt::format("has a window of {} MiB, which is more than half of --memory; give "
                      "--memory {}M, or unpack the file into a pipe",
                      most >> 20, 2 * ((most >> 20) + 1)));
    }
    if (window_) window_->Grow(used, most);
  }

  [[noreturn]] void Refuse(Text cause) const {
    Fail(Failure::kBadInput, "{}: the {} data {}", name_, compression_, cause);
  }

  std::unique_ptr<PeekableStream> in_;
  std::string name_;
  Text compression_;
  std::optional<Reservation> window_;
  std::unique_ptr<Codec> codec_;
  uint64_t produced_ = 0;  // By this codec.
};

}  // namespace

Text DetectCompression(PeekableStream& stream) {
  const Text head = stream.Peek(10);
  if (head.starts_with("\x1F\x8B")) return "gzip";
  if (head.starts_with("\xFD"
                       "7zXZ"))
    return "xz";
  if (head.starts_with("\x28\xB5\x2F\xFD")) return "zstd";
  // pzstd opens with a frame that decoders skip.
  if (head.size() >= 4 && (head[0] & 0xF0) == 0x50 && head.substr(1, 3) == "\x2A\x4D\x18") {
    return "zstd";
  }
  // A line of text could start with "BZh", so the mark of a first or last block must follow.
  if (head.starts_with("BZh") && head.size() > 4 &&
      (head.substr(4).starts_with("1AY&SY") || head.substr(4).starts_with("\x17rE8P\x90"))) {
    return "bzip2";
  }
  return {};
}

std::unique_ptr<ByteStream> Decompress(std::unique_ptr<PeekableStream> stream, std::string name) {
  return std::make_unique<Decompressor>(std::move(stream), std::move(name));
}

}  // namespace logmill
