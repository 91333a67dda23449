#include "engine/format/known_formats.h"

#include <array>

#include "common/text.h"

namespace logmill {
namespace {

std::vector<KnownFormat> MakeKnownFormats() {
  const std::string request = R"([$time_local] "$request" $status $body_bytes_sent)";
  const std::string agent = request + R"( "$http_referer" "$http_user_agent")";
  const std::string forwarded = agent + R"( "$http_x_forwarded_for")";
  const std::string client = "$remote_addr - $remote_user ";

  const std::string plain = client + forwarded;
  const std::string vhost = "$server " + plain;
  const std::string proxied = "$remote_addr ($http_x_forwarded_for) - $remote_user " + agent;
  const std::string ident = "$remote_addr $ident $remote_user " + forwarded;
  const std::vector<std::string> usual = {plain, proxied, vhost, ident};

  const std::string upstream = agent + " $request_length $request_time [$proxy_upstream_name] ";
  const std::string tries =
      "$upstream_addr $upstream_response_length $upstream_response_time $upstream_status $req_id";
  const std::string ingress = client + upstream + "[$proxy_alternative_upstream_name] " + tries;
  const std::string old_ingress =
      "$remote_addr - [$the_real_ip] - $remote_user " + upstream + tries;
  const std::string traefik =
      client + agent + R"( $RequestCount "$RouterName" "$ServiceURL" ${request_time_ms}ms)";

  const std::string elb =
      "$time_iso8601 $elb $client $backend $request_processing_time $backend_processing_time "
      "$response_processing_time $elb_status_code $backend_status_code $received_bytes "
      R"($sent_bytes "$request" "$user_agent" $ssl_cipher $ssl_protocol)";
  const std::string alb =
      "$type " + ReplaceAll(elb, "$backend", "$target") +
      R"( $target_group_arn "$trace_id" "$domain_name" "$chosen_cert_arn" $matched_rule_priority )"
      R"($request_creation_time "$actions_executed" "$redirect_url" "$error_reason" )"
      R"("$target_port_list" "$target_status_code_list" "$classification" "$classification_reason")";
  const std::string cut_haproxy =
      "$client [$time_local] $frontend $backend/$backend_server $TR/$Tw/$Tc/$Tr/$Ta $status "
      "$bytes_read $request_cookie $response_cookie $termination_state $connections $queues "
      "$captures";
  // Syslog cuts a long line, and the request comes last.
  const std::string haproxy = cut_haproxy + R"("$request")";
  const std::string quoted_haproxy = ReplaceAll(haproxy, "\"", "\\\"");

  std::vector<KnownFormat> formats;
  const auto add = [&](Text name, size_t telling_fields, const std::vector<std::string>& patterns) {
    formats.push_back({std::string(name), patterns, telling_fields, LineTemplate(patterns[0])});
  };
  add("ingress-nginx", 12, {ingress, proxied, vhost, ident});
  add("ingress-nginx", 12, {old_ingress, ingress});
  add("traefik", 12, {traefik, proxied, vhost, ident});
  add("main", 9, usual);
  add("combined", 8, usual);
  add("common", 0, usual);
  add("combined", 9, {proxied, plain, vhost, ident});
  add("common", 0, {proxied, plain, vhost, ident});
  add("vhost_combined", 9, {vhost, plain, ident});
  add("vhost_common", 0, {vhost, plain, ident});
  add("vhost_combined", 10, {"$server " + proxied, vhost});
  add("vhost_common", 0, {"$server " + proxied, vhost});
  add("haproxy", 0, {haproxy, quoted_haproxy, cut_haproxy});
  add("haproxy", 0, {quoted_haproxy, haproxy, cut_haproxy});
  add("alb", 0, {alb});
  add("elb", 0, {elb});
  add("combined", 9, {ident});
  add("common", 0, {ident});
  // The pattern with an ident would misread a virtual host as the client, so it always reads last.
  for (KnownFormat& format : formats) {
    if (format.patterns[0] == ident) format.patterns = usual;
  }
  return formats;
}

}  // namespace

bool KnownFormat::Fits(Text line) const {
  std::array<Text, 32> values;
  return sign.Read(line, values.data()).whole &&
         (telling_fields == 0 || values[telling_fields - 1].data() != nullptr);
}

std::span<const KnownFormat> KnownFormats() {
  static const std::vector<KnownFormat> kFormats = MakeKnownFormats();
  return kFormats;
}

}  // namespace logmill
