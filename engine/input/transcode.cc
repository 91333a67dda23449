#include "engine/input/transcode.h"

#include <unicode/ucnv.h>

#include <array>

#include "common/error.h"
#include "common/text.h"

namespace logmill {
namespace {

icu::LocalUConverterPointer OpenConverter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_ESCAPE, UCNV_ESCAPE_C, nullptr,
                      nullptr, &status);
  if (U_FAILURE(status) != 0) {
    Fail(Failure::kUsage, "--encoding: '{}' is not known; try a name such as gbk or windows-1252",
         Printable(encoding));
  }
  return converter;
}

class Transcoder final : public ByteStream {
 public:
  Transcoder(std::unique_ptr<PeekableStream> in, const std::string& encoding)
      : in_(std::move(in)), from_(OpenConverter(encoding)), to_(OpenConverter("UTF-8")) {}

  size_t Read(char* to, size_t size) override {
    char* end = to;
    while (end == to && !flushed_) {
      const Text in = in_->Peek(in_->Peek(0).empty() ? 64 << 10 : 0);
      const char* begin = in.empty() ? "" : in.data();
      const char* next = begin;
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &end, to + size, &next, begin + in.size(),
                     pivot_.data(), &pivot_read_, &pivot_write_, pivot_.data() + pivot_.size(),
                     /*reset=*/0, /*flush=*/static_cast<UBool>(in.empty()), &status);
      in_->Skip(static_cast<size_t>(next - begin));
      if (status == U_BUFFER_OVERFLOW_ERROR) break;
      if (U_FAILURE(status) != 0) Fail(Failure::kSystem, "ICU: {}", u_errorName(status));
      flushed_ = in.empty();
    }
    return static_cast<size_t>(end - to);
  }

 private:
  std::unique_ptr<PeekableStream> in_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_write_ = pivot_.data();
  bool flushed_ = false;
};

}  // namespace

std::string MarkedEncoding(PeekableStream& stream) {
  const Text head = stream.Peek(4).substr(0, 4);
  UErrorCode status = U_ZERO_ERROR;
  const char* name =
      ucnv_detectUnicodeSignature(head.data(), static_cast<int32_t>(head.size()), nullptr, &status);
  // The mark of UTF-7 is plain ASCII, which any text may start with.
  return name == nullptr || name == Text("UTF-7") ? "" : name;
}

std::unique_ptr<ByteStream> Transcode(std::unique_ptr<PeekableStream> stream,
                                      const std::string& encoding) {
  return std::make_unique<Transcoder>(std::move(stream), encoding);
}

}  // namespace logmill
