#include "engine/format/request.h"

namespace logmill {
namespace {

size_t SchemeSize(Text url) {
  size_t size = 0;
  while (size < url.size() && (IsLetter(url[size]) || (size > 0 && url[size] == '-'))) ++size;
  return size > 0 && url.substr(size).starts_with("://") ? size + 3 : 0;
}

}  // namespace

Url SplitUrl(Text url) {
  Url parts{.host = {}, .path = TakeUntil(url, '?'), .query = url};
  if (const size_t scheme = SchemeSize(parts.path)) {
    const Text rest = parts.path.substr(scheme);
    const Text authority = rest.substr(0, rest.find_first_of("/#"));
    parts.host = HostWithoutPort(authority.substr(authority.rfind('@') + 1));
    parts.path = authority.size() == rest.size() ? "/" : rest.substr(authority.size());
  }
  return parts;
}

Text HostWithoutPort(Text host) {
  if (TakePrefix(host, "[")) return TakeUntil(host, ']');
  const size_t colon = host.find(':');
  return colon == host.rfind(':') ? host.substr(0, colon) : host;
}

}  // namespace logmill
