// The parts of a request line, and of the URL in it.
#pragma once

#include <bit>

#include "common/text.h"

namespace logmill {

struct Request {
  Text method;
  Text url;
  Text protocol;
};

namespace request_internal {

inline constexpr uint64_t kOnes = 0x0101010101010101;
inline constexpr uint64_t kHighBits = kOnes << 7;

// The size of the first word if that can be a method, and otherwise 0.
inline size_t MethodSize(Text request) {
  size_t size = 0;
  if (request.size() >= 8) {
    // Capitals eight at a time, since a loop would mispredict at each POST among the GETs.
    const auto word = Load<uint64_t>(request.data());
    const uint64_t ascii = word & ~kHighBits;
    const uint64_t capitals =
        (ascii + kOnes * (128 - 'A')) & ~(ascii + kOnes * (127 - 'Z')) & ~word;
    size = static_cast<size_t>(std::countr_zero(~capitals & kHighBits)) / 8;
  }
  for (; size < request.size() && request[size] != ' '; ++size) {
    if (!IsLetter(request[size]) && request[size] != '-' && request[size] != '_') return 0;
  }
  return size;
}

inline size_t LastWordStart(Text request) {
  constexpr size_t kUsual = Text("HTTP/1.1").size();
  if (request.size() > kUsual && request[request.size() - kUsual - 1] == ' ' &&
      !HasByteBelow(Text(EndOf(request) - kUsual, kUsual), '!')) {
    return request.size() - kUsual;
  }
  return request.rfind(' ') + 1;
}

inline Text WithoutSpaces(Text text) {
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
  while (!text.empty() && text.back() == ' ') text.remove_suffix(1);
  return text;
}

}  // namespace request_internal

// The method is the first word, if it is made of letters, '-' and '_'. The protocol is the last,
// if it starts with "HTTP/". The URL is what lies between. A part that is not there is empty.
[[gnu::always_inline]] inline Request SplitRequest(Text line) {
  using namespace request_internal;  // NOLINT(google-build-using-namespace)
  line = WithoutSpaces(line);
  const char* method_end = line.data() + MethodSize(line);
  const char* protocol = line.data() + LastWordStart(line);
  if (!Between(protocol, EndOf(line)).starts_with("HTTP/")) protocol = EndOf(line);
  const char* url_end = method_end == line.data() ? method_end : protocol;
  return {Between(line.data(), method_end), WithoutSpaces(Between(method_end, url_end)),
          Between(protocol, EndOf(line))};
}

struct Url {
  Text host;  // Without user or port. Absent unless the URL is absolute.
  Text path;
  Text query;
};

Url SplitUrl(Text url);

// "example.com:443" and "[::1]:443" without the port. "::1" stays as it is.
Text HostWithoutPort(Text host);

}  // namespace logmill
