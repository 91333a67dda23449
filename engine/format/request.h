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

// The method is the first word, if it is made of letters, '-' and '_'. The protocol is the last,
// if it starts with "HTTP/". The URL is what lies between. A part that is not there is empty.
Request SplitAnyRequest(Text line);

// The same, but quick for a line like "GET /a HTTP/1.1": it reads eight bytes at each end, and has
// no branch that a POST among the GETs would mispredict.
[[gnu::always_inline]] inline Request SplitRequest(Text line) {
  constexpr uint64_t kHighBits = kOnes << 7;
  constexpr Text kUsualEnd = " HTTP/1.1";
  if (line.size() < Text("GET /").size() + kUsualEnd.size()) return SplitAnyRequest(line);

  const auto head = Load<uint64_t>(line.data());
  const uint64_t ascii = head & ~kHighBits;
  const uint64_t capitals = (ascii + kOnes * (128 - 'A')) & ~(ascii + kOnes * (127 - 'Z')) & ~head;
  const char* method_end = line.data() + std::countr_zero(~capitals & kHighBits) / 8;
  const char* url_end = EndOf(line) - kUsualEnd.size();
  // The digits of the version are masked to 0x30.
  const uint64_t protocol = Load<uint64_t>(url_end + 1) & 0xF0FF'F0FF'FFFF'FFFF;
  if (method_end == line.data() || method_end + 1 >= url_end || method_end[0] != ' ' ||
      method_end[1] == ' ' || url_end[-1] == ' ' || url_end[0] != ' ' ||
      protocol != Load<uint64_t>("HTTP/0.0")) [[unlikely]] {
    return SplitAnyRequest(line);
  }
  return {Between(line.data(), method_end), Between(method_end + 1, url_end),
          Between(url_end + 1, EndOf(line))};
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
