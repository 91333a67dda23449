#include "engine/format/field_rules.h"

#include "common/decimal.h"
#include "engine/format/request.h"

namespace logmill {
namespace {

template <Text (*kMake)(Text)>
void From(const RuleSources& sources, const Rows& rows, Text* out, Arena& /*arena*/) {
  const Column source = sources[0];
  for (const uint32_t row : rows) out[row] = IsAbsent(source[row]) ? Text() : kMake(source[row]);
}

template <Text (*kMake)(Text, Text, Arena&)>
void FromBoth(const RuleSources& sources, const Rows& rows, Text* out, Arena& arena) {
  for (const uint32_t row : rows) {
    const Text first = sources[0][row];
    const Text second = sources[1][row];
    out[row] = IsAbsent(first) || IsAbsent(second) ? Text() : kMake(first, second, arena);
  }
}

Text Method(Text request) { return SplitRequest(request).method; }
Text Target(Text request) { return SplitRequest(request).url; }
Text Protocol(Text request) { return SplitRequest(request).protocol; }
Text UrlHost(Text url) { return SplitUrl(url).host; }
Text UrlPath(Text url) { return SplitUrl(url).path; }
Text UrlQuery(Text url) { return SplitUrl(url).query; }
Text Port(Text address) { return address.substr(address.rfind(':') + 1); }
Text WithoutPlus(Text number) { return number.substr(number.starts_with('+') ? 1 : 0); }
Text UserName(Text user) { return user == R"("")" ? kMissing : user; }

// These producers always add the port, and put no brackets around IPv6 addresses.
Text BeforePort(Text address) {
  return address.starts_with('[') ? HostWithoutPort(address)
                                  : address.substr(0, address.rfind(':'));
}

Text Join(std::initializer_list<Text> parts, Arena& arena) {
  size_t size = 0;
  for (const Text part : parts) size += part.size();
  return arena.Write(size, [&](char* to) {
    for (const Text part : parts) to = Copy(part, to);
    return to;
  });
}

Text StemAndQuery(Text stem, Text query, Arena& arena) {
  return IsMissing(query) ? stem : Join({stem, query.starts_with('?') ? "" : "?", query}, arena);
}

Text DateAndTime(Text date, Text time, Arena& arena) {
  const bool time_of_day = time.find(':') <= 2;
  return time_of_day ? Join({date, " ", time}, arena) : Text();
}

// The second source only tells which producer this is.
Text FirstOfBoth(Text first, Text /*second*/, Arena& /*arena*/) { return first; }

std::optional<Decimal> ReadDuration(Text text, int64_t per_second) {
  constexpr std::array<std::pair<Text, int64_t>, 5> kUnits = {
      {{"ns", 1'000'000'000}, {"µs", 1'000'000}, {"us", 1'000'000}, {"ms", 1000}, {"s", 1}}};
  for (const auto& [suffix, count] : kUnits) {
    if (!text.ends_with(suffix)) continue;
    text.remove_suffix(suffix.size());
    per_second = count;
    break;
  }
  const std::optional<Decimal> number = ParseDecimal(text);
  return number && per_second > 1 ? DivideRounded(*number, per_second) : number;
}

// The sum of the first kParts sources. Load balancers log -1 for a phase that never ended.
template <int64_t kPerSecond, size_t kParts = 1>
void Seconds(const RuleSources& sources, const Rows& rows, Text* out, Arena& arena) {
  const auto total = [&](uint32_t row) {
    Decimal sum = 0;
    for (size_t part = 0; part < kParts; ++part) {
      const Text text = sources[part][row];
      const std::optional<Decimal> seconds = ReadDuration(text, kPerSecond);
      if (!seconds) return text;
      if (*seconds < 0) return kMissing;
      sum += *seconds;
    }
    return arena.Write(kMaxDecimalText, [&](char* to) { return WriteDecimal(sum, to); });
  };
  for (const uint32_t row : rows) out[row] = total(row);
}

constexpr auto kRules = std::to_array<FieldRule>({
    // nginx's variables, which pasted Apache formats are translated to.
    {"host", {"remote_addr"}},
    {"host", {"remote_addr_port"}, From<BeforePort>},
    {"remote_port", {"remote_addr_port"}, From<Port>},
    {"user", {"remote_user"}, From<UserName>},
    {"time", {"time_iso8601"}},
    {"time", {"time_local"}},
    {"time", {"msec"}},
    {"method", {"request_method"}},
    {"method", {"request"}, From<Method>},
    {"url", {"request_uri"}},
    {"url", {"request"}, From<Target>},
    {"protocol", {"server_protocol"}},
    {"protocol", {"request"}, From<Protocol>},
    {"bytes", {"body_bytes_sent"}},
    {"bytes", {"bytes_sent"}},
    {"referer", {"http_referer"}},
    {"agent", {"http_user_agent"}},
    {"vhost", {"server_host"}},
    {"vhost", {"host", "remote_addr"}, FromBoth<FirstOfBoth>},
    {"vhost", {"http_host"}, From<HostWithoutPort>},
    {"vhost", {"server_name"}},
    {"vhost", {"server"}, From<HostWithoutPort>},
    {"forwarded_for", {"http_x_forwarded_for"}},
    {"duration", {"request_time"}, Seconds<1>},
    {"duration", {"request_time_ms"}, Seconds<1000>},
    {"duration", {"request_time_us"}, Seconds<1'000'000>},
    {"duration", {"request_time_s"}, Seconds<1>},

    // IIS and CloudFront.
    {"host", {"c-ip"}},
    {"user", {"cs-username"}},
    {"time", {"date", "time"}, FromBoth<DateAndTime>},
    {"method", {"cs-method"}},
    {"url", {"cs-uri-stem", "cs-uri-query"}, FromBoth<StemAndQuery>},
    {"url", {"cs-uri-stem"}},
    {"url", {"cs-uri"}},
    {"protocol", {"cs-version"}},
    {"protocol", {"cs-protocol-version"}},
    {"status", {"sc-status"}},
    {"bytes", {"sc-bytes"}},
    {"referer", {"cs(Referer)"}},
    {"referer", {"cs(Referrer)"}},
    {"agent", {"cs(User-Agent)"}},
    {"vhost", {"x-host-header"}},
    {"vhost", {"cs-host"}, From<HostWithoutPort>},
    {"vhost", {"cs(Host)"}, From<HostWithoutPort>},
    {"forwarded_for", {"x-forwarded-for"}},
    {"forwarded_for", {"X-Forwarded-For"}},
    {"forwarded_for", {"cs(X-Forwarded-For)"}},
    {"duration", {"time-taken", "x-edge-location"}, Seconds<1>},
    {"duration", {"time-taken"}, Seconds<1000>},

    // ALB, ELB and HAProxy.
    {"host", {"client", "request"}, From<BeforePort>},
    {"status", {"elb_status_code"}},
    {"bytes", {"sent_bytes"}},
    {"bytes", {"bytes_read"}, From<WithoutPlus>},
    {"agent", {"user_agent"}},
    {"duration",
     {"request_processing_time", "target_processing_time", "response_processing_time"},
     Seconds<1, 3>},
    {"duration",
     {"request_processing_time", "backend_processing_time", "response_processing_time"},
     Seconds<1, 3>},
    {"duration", {"Ta"}, Seconds<1000>},

    // Caddy.
    {"host", {"request.client_ip"}},
    {"host", {"request.remote_ip"}},
    {"host", {"request.remote_addr"}, From<BeforePort>},
    {"user", {"user_id", "request.uri"}, FromBoth<FirstOfBoth>},
    {"time", {"ts"}},
    {"method", {"request.method"}},
    {"url", {"request.uri"}},
    {"protocol", {"request.proto"}},
    {"bytes", {"size"}},
    {"referer", {"request.headers.Referer"}},
    {"agent", {"request.headers.User-Agent"}},
    {"vhost", {"request.host"}, From<HostWithoutPort>},
    {"forwarded_for", {"request.headers.X-Forwarded-For"}},
    {"duration", {"duration"}, Seconds<1>},

    // Traefik.
    {"host", {"ClientHost"}},
    {"host", {"ClientAddr"}, From<BeforePort>},
    {"user", {"ClientUsername"}},
    {"time", {"StartUTC"}},
    {"time", {"StartLocal"}},
    {"method", {"RequestMethod"}},
    {"url", {"RequestPath"}},
    {"protocol", {"RequestProtocol"}},
    {"status", {"DownstreamStatus"}},
    {"bytes", {"DownstreamContentSize"}},
    {"referer", {"request_Referer"}},
    {"agent", {"request_User-Agent"}},
    {"vhost", {"RequestHost"}, From<HostWithoutPort>},
    {"forwarded_for", {"request_X-Forwarded-For"}},
    {"duration", {"Duration"}, Seconds<1'000'000'000>},

    // Names that people give these fields themselves, and what a URL holds.
    {"host", {"client_ip"}},
    {"host", {"clientip"}},
    {"host", {"remote_ip"}},
    {"host", {"remote_host"}},
    {"host", {"ip"}},
    {"host", {"remote"}},
    {"host", {"client"}, From<HostWithoutPort>},
    {"time", {"time"}},
    {"time", {"@timestamp"}},
    {"time", {"timestamp"}},
    {"url", {"url"}},
    {"url", {"uri", "args"}, FromBoth<StemAndQuery>},
    {"url", {"uri", "query_string"}, FromBoth<StemAndQuery>},
    {"url", {"uri"}},
    {"url", {"path", "query"}, FromBoth<StemAndQuery>},
    {"url", {"path"}},
    {"path", {"=url"}, From<UrlPath>},
    {"query", {"=url"}, From<UrlQuery>},
    {"referer", {"referrer"}},
    {"vhost", {"vhost"}},
    {"vhost", {"host", "client_ip"}, FromBoth<FirstOfBoth>},
    {"vhost", {"host", "clientip"}, FromBoth<FirstOfBoth>},
    {"vhost", {"=url"}, From<UrlHost>},
});

}  // namespace

std::span<const FieldRule> FieldRules() { return kRules; }

}  // namespace logmill
