#include "engine/expr/functions.h"

#include <arpa/inet.h>
#include <unicode/uchar.h>

#include <array>
#include <charconv>
#include <chrono>

#include "common/text.h"
#include "engine/format/batch.h"
#include "engine/format/request.h"
#include "engine/format/timestamp.h"

namespace logmill {
namespace {

Text ValueInPairs(Text pairs, char separator, Text name) {
  while (!pairs.empty()) {
    Text value = Trim(TakeUntil(pairs, separator));
    if (TakeUntil(value, '=') == name) return value;
  }
  return {};
}

std::string MaskOne(Text host) {
  const std::string address(HostWithoutPort(host.substr(0, host.find('%'))));
  std::array<uint8_t, 16> bytes{};
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (inet_pton(AF_INET, address.c_str(), bytes.data()) == 1) {
    return address.substr(0, address.rfind('.')) + ".0";
  }
  if (inet_pton(AF_INET6, address.c_str(), bytes.data()) == 1) {
    const bool holds_ipv4 =
        std::ranges::count(bytes.begin(), bytes.begin() + 10, 0) == 10 && bytes[10] == 0xFF;
    std::fill(bytes.begin() + (holds_ipv4 ? 15 : 6), bytes.end(), 0);
    return inet_ntop(AF_INET6, bytes.data(), text.data(), text.size());
  }
  return "*" + address.substr(std::min(address.find('.'), address.size()));
}

}  // namespace

Text PathPrefix(Text path, size_t depth) {
  path = path.substr(0, path.find('?'));
  size_t end = 0;
  for (; depth > 0 && end != Text::npos; --depth) end = path.find('/', end + 1);
  return path.substr(0, end);
}

Text QueryParameter(Text query, Text name) {
  const size_t mark = query.find('?');
  if (mark < query.find('=')) query.remove_prefix(mark + 1);
  return ValueInPairs(query.substr(0, query.find('#')), '&', name);
}

Text CookieValue(Text header, Text name) {
  // IIS writes the space after each semicolon as '+', and CloudFront as %20.
  while (!header.empty()) {
    Text pair = TakeUntil(header, ';');
    if (!TakePrefix(pair, "+")) TakePrefix(pair, "%20");
    if (const Text value = ValueInPairs(pair, ';', name); !IsAbsent(value)) return value;
  }
  return {};
}

Text Lowered(Text text, Arena& arena) {
  return arena.Write(2 * text.size(), [&](char* to) {
    while (!text.empty()) {
      const char first = text[0];
      if (static_cast<uint8_t>(first) < 128) {
        *to++ = ToLower(first);
        text.remove_prefix(1);
      } else if (const int32_t code_point = TakeCodePoint(text); code_point < 0) {
        *to++ = first;
      } else {
        to = WriteCodePoint(u_tolower(code_point), to);
      }
    }
    return to;
  });
}

Text PercentDecoded(Text text, bool plus_is_space, Arena& arena) {
  if (!Contains(text, "%") && !(plus_is_space && Contains(text, "+"))) return text;
  return arena.Write(text.size(), [&](char* to) {
    for (size_t i = 0; i < text.size(); ++i) {
      if (text[i] == '%' && i + 2 < text.size() && HexValue(text[i + 1]) >= 0 &&
          HexValue(text[i + 2]) >= 0) {
        *to++ = static_cast<char>(16 * HexValue(text[i + 1]) + HexValue(text[i + 2]));
        i += 2;
      } else {
        *to++ = plus_is_space && text[i] == '+' ? ' ' : text[i];
      }
    }
    return to;
  });
}

Text Domain(Text url, Arena& arena) {
  Text host = SplitUrl(url).host;
  if (IsAbsent(host)) host = HostWithoutPort(url.substr(0, url.find_first_of("/?#")));
  return Lowered(host, arena);
}

Text MaskedHost(Text hosts, Arena& arena) {
  if (IsMissing(hosts)) return hosts;
  std::string masked = MaskOne(Trim(TakeUntil(hosts, ',')));
  while (!hosts.empty()) masked += ", " + MaskOne(Trim(TakeUntil(hosts, ',')));
  return arena.Keep(masked);
}

Text Joined(std::span<const Text> parts, Arena& arena) {
  if (std::ranges::all_of(parts, IsMissing)) return {};
  size_t limit = 0;
  for (const Text part : parts) limit += 2 * part.size() + 3;
  return arena.Write(limit, [&](char* to) {
    for (const Text part : parts) {
      const bool has_quote = Contains(part, "\"");
      const Text quote = has_quote || Contains(part, " ") ? "\"" : "";
      to = Copy(quote, to);
      to = has_quote ? Copy(ReplaceAll(part, "\"", "\"\""), to) : Copy(part, to);
      to = Copy(" ", Copy(quote, to));
    }
    return to - 1;
  });
}

bool IsStatic(Text path) {
  static constexpr auto kEndings = std::to_array<Text>(
      {"avif", "bmp", "css",  "eot",  "gif",  "ico",  "jpeg", "jpg",   "js",  "map", "mjs",
       "mov",  "mp3", "mp4",  "mpeg", "mpg",  "ogg",  "otf",  "png",   "svg", "swf", "tif",
       "tiff", "ttf", "wasm", "wav",  "webm", "webp", "woff", "woff2", "xbm"});
  // As numbers, which compare without a branch.
  static constexpr auto kCodes = [] {
    std::array<uint64_t, kEndings.size()> codes{};
    for (size_t i = 0; i < codes.size(); ++i) {
      for (const char c : kEndings[i]) codes[i] = codes[i] << 8 | static_cast<uint8_t>(c);
    }
    return codes;
  }();
  path = path.substr(0, path.find('?'));
  uint64_t code = 0;
  for (size_t size = 0; size < std::min<size_t>(path.size(), 6); ++size) {
    const char c = path[path.size() - 1 - size];
    if (c == '.') return std::ranges::count(kCodes, code) > 0;
    code |= uint64_t{static_cast<uint8_t>(ToLower(c))} << 8 * size;
  }
  return false;
}

Text TimePart(Text time, bool weekday, Arena& arena) {
  const Timestamp stamp = ReadTimestamp(time);
  if (stamp.kind < Timestamp::Kind::kLocal) return {};
  const std::chrono::sys_seconds wall{std::chrono::seconds(stamp.wall)};
  const auto day = std::chrono::floor<std::chrono::days>(wall);
  const int64_t number = weekday ? std::chrono::weekday(day).iso_encoding()
                                 : std::chrono::floor<std::chrono::hours>(wall - day).count();
  return arena.Write(2, [&](char* to) { return std::to_chars(to, to + 2, number).ptr; });
}

}  // namespace logmill
