#include "common/rpc.h"

#include <absl/synchronization/mutex.h>
#include <grpc/grpc_security_constants.h>
#include <grpc/support/log.h>
#include <grpcpp/generic/generic_stub.h>
#include <spdlog/spdlog.h>

#include "common/text.h"
#include "common/thread_pool.h"

namespace logmill {
namespace {

// Data travels in chunks of about 1 MiB, but one line or one plan can be larger.
constexpr int kMaxMessageSize = 256 << 20;
constexpr int kPingInterval = 1000;  // Milliseconds.
constexpr int kPingPatience = 4000;
// Only so that the connections of peers that have vanished do not stay for ever.
constexpr int kRarePingInterval = 300'000;
constexpr int kRarePingPatience = 900'000;

void SetUpGrpc() {
  static std::once_flag once;
  std::call_once(once, [] {
    setenv("GRPC_DNS_RESOLVER", "native", /*replace=*/0);  // The default can stall for seconds.
    // Debian leaves this aid to debugging on, and every lock pays for it.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    // gRPC's own lines would stand between a user and the error that explains them.
    gpr_set_log_function([](gpr_log_func_args* line) { spdlog::debug("gRPC: {}", line->message); });
  });
}

template <typename Set>
void SetSharedArguments(bool pings_often, Set set) {
  set(GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, kMaxMessageSize);
  set(GRPC_ARG_MAX_METADATA_SIZE, 64 << 10);  // Error messages travel in it.
  // Left to itself, gRPC lets tens of megabytes of each stream wait for a slow reader.
  set(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  set(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 2 << 20);
  set(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 1 << 20);
  set(GRPC_ARG_KEEPALIVE_TIME_MS, pings_often ? kPingInterval : kRarePingInterval);
  set(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, pings_often ? kPingPatience : kRarePingPatience);
  set(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
}

constexpr const char* kVersionKey = "logmill-version";

// Versions that differ only in their last number work together. Returns nothing for such a peer.
std::string OtherVersion(const std::multimap<grpc::string_ref, grpc::string_ref>& metadata) {
  constexpr Text kOwn = LOGMILL_VERSION;
  const auto entry = metadata.find(kVersionKey);
  const Text theirs =
      entry == metadata.end() ? "0.1" : Text(entry->second.data(), entry->second.size());
  if (theirs.starts_with(kOwn.substr(0, kOwn.rfind('.') + 1))) return "";
  return fmt::format(
      "is logmill {}, which does not work with {}; install the same version on every machine",
      Excerpt(theirs, 20), kOwn);
}

void Admit(const grpc::ServerContext& context, std::initializer_list<Role> callers) {
  const auto has = [&](Role role) { return CallerHas(&context, role); };
  std::string refusal;
  if (std::ranges::none_of(callers, has)) {
    refusal = fmt::format("only a {0} may ask this, and the certificate of {1} is not a {0}'s",
                          RoleText(*callers.begin()), CallerOf(&context));
  } else if (const std::string other = OtherVersion(context.client_metadata()); !other.empty()) {
    refusal = fmt::format("the {} {} {}", RoleText(*std::ranges::find_if(callers, has)),
                          CallerOf(&context), other);
  }
  if (!refusal.empty()) throw Error(Failure::kRefused, refusal);
}

// Asks gRPC's own health service. An empty request is about the whole server.
bool IsAnswered(const std::shared_ptr<grpc::Channel>& channel, Call& call) {
  const grpc::Slice empty;
  const grpc::ByteBuffer request(&empty, 1);
  grpc::ByteBuffer response;
  grpc::Status status;
  grpc::CompletionQueue queue;
  const auto reader = grpc::GenericStub(channel).PrepareUnaryCall(
      &call, "/grpc.health.v1.Health/Check", request, &queue);
  reader->StartCall();
  reader->Finish(&response, &status, nullptr);
  void* tag = nullptr;
  bool ended = false;
  queue.Next(&tag, &ended);
  return status.ok();
}

}  // namespace

const std::string& CheckedAddress(Text option, const std::string& address) {
  const size_t colon = address.rfind(':');
  if (colon == Text::npos || colon == 0 || !ParseNumber<uint16_t>(address.substr(colon + 1)) ||
      Contains(address, "/")) {
    Fail(Failure::kUsage, "{}: '{}' is not HOST:PORT", option, Printable(address));
  }
  return address;
}

Channels::Channels(Credentials credentials) : credentials_(std::move(credentials)) { SetUpGrpc(); }

std::shared_ptr<grpc::Channel> Channels::To(Role role, const std::string& address,
                                            Traffic traffic) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<grpc::Channel>& channel = channels_[{address, traffic}];
  // One that has failed would refuse calls until its next try, even if the peer is back.
  if (channel && channel->GetState(false) != GRPC_CHANNEL_TRANSIENT_FAILURE) return channel;
  grpc::ChannelArguments arguments;
  SetSharedArguments(traffic == Traffic::kControl,
                     [&](const char* name, int value) { arguments.SetInt(name, value); });
  arguments.SetSslTargetNameOverride(RoleName(role));
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kPingPatience);  // In effect, to connect.
  channel = grpc::CreateCustomChannel(
      "dns:///" + address,
      grpc::SslCredentials({credentials_.authority, credentials_.key, credentials_.certificate}),
      arguments);
  return channel;
}

void Channels::Close(const std::string& address, Traffic traffic) {
  const std::lock_guard lock(mutex_);
  channels_.erase({address, traffic});
}

void Channels::Suspect(const std::string& address) {
  const std::lock_guard lock(mutex_);
  suspected_until_[address] = std::chrono::steady_clock::now() + std::chrono::minutes(1);
}

std::vector<std::string> Channels::LikeliestFirst(std::vector<std::string> addresses) {
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  std::ranges::stable_partition(
      addresses, [&](const std::string& address) { return suspected_until_[address] < now; });
  return addresses;
}

Server::Server(const std::string& listen, const Credentials& credentials,
               const std::vector<grpc::Service*>& services) {
  SetUpGrpc();
  grpc::SslServerCredentialsOptions tls(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  tls.pem_root_certs = credentials.authority;
  tls.pem_key_cert_pairs.push_back({credentials.key, credentials.certificate});

  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  SetSharedArguments(/*pings_often=*/false,
                     [&](const char* name, int value) { builder.AddChannelArgument(name, value); });
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // Or two daemons would share a port.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  int port = 0;
  builder.AddListeningPort(CheckedAddress("--listen", listen), grpc::SslServerCredentials(tls),
                           &port);
  for (grpc::Service* service : services) builder.RegisterService(service);
  server_ = builder.BuildAndStart();
  if (!server_) {
    Fail(Failure::kSystem,
         "cannot listen on {}: the port is taken, the address is not this machine's, or the key "
         "does not fit the certificate",
         listen);
  }
  address_ = fmt::format("{}:{}", listen.substr(0, listen.rfind(':')), port);
}

Server::~Server() { server_->Shutdown(std::chrono::system_clock::now()); }

Call::Call(std::chrono::milliseconds deadline, const std::stop_token& stop)
    : on_stop_(stop, [this] { TryCancel(); }) {
  set_deadline(std::chrono::system_clock::now() + deadline);
  AddMetadata(kVersionKey, LOGMILL_VERSION);
}

Peer::Peer(Channels& channels, Role role, std::string address, Text name)
    : channels_(channels),
      role_(role),
      address_(std::move(address)),
      name_(fmt::format("the {}{}{} at {}", RoleText(role), name.empty() ? "" : " ", name,
                        address_)) {}

Error Peer::ErrorOf(const grpc::Status& status) const {
  switch (status.error_code()) {
    case grpc::INVALID_ARGUMENT:
      return {Failure::kUsage, status.error_message()};
    case grpc::FAILED_PRECONDITION:
      return {Failure::kBadInput, status.error_message()};
    case grpc::PERMISSION_DENIED:
      return {Failure::kRefused, fmt::format("{} refuses: {}", name_, status.error_message())};
    case grpc::ABORTED:
      return {Failure::kSystem, fmt::format("{}: {}", name_, status.error_message())};
    default:
      return {Failure::kUnavailable, fmt::format("cannot reach {}: {}", name_, Cause(status))};
  }
}

void Peer::Check(const grpc::Status& status, const Call& call) const {
  if (!status.ok()) throw ErrorOf(status);
  const std::string other = OtherVersion(call.GetServerInitialMetadata());
  if (!other.empty()) Fail(Failure::kRefused, "{} {}", name_, other);
}

std::string Peer::Cause(const grpc::Status& status) const {
  const std::string message = status.error_message();
  if (status.error_code() == grpc::UNIMPLEMENTED)
    return "something else, or another version of logmill, listens there";
  if (status.error_code() == grpc::DEADLINE_EXCEEDED || status.error_code() == grpc::CANCELLED)
    return "no answer";
  if (Contains(message, "Connection refused")) return "connection refused; is it running?";
  if (Contains(message, "failed to connect") && !Contains(message, "imeout") &&
      !Contains(message, "timed out")) {
    const std::string defect = DiagnoseConnection(address_, role_, channels_.credentials());
    if (!defect.empty()) return "the TLS handshake failed: " + defect;
  }
  return Printable(message.substr(0, message.find(" {")));
}

DataCall::DataCall(const Peer& peer, const std::stop_token& stop)
    : Call(kStreamDeadline, stop),
      channel_(peer.channels_.To(peer.role_, peer.address_, Traffic::kData)),
      watchdog_([this, peer](const std::stop_token& ended) { Watch(peer, ended); }) {}

void DataCall::Watch(const Peer& peer, const std::stop_token& ended) {
  while (Pause(std::chrono::milliseconds(kPingInterval), ended)) {
    Call call(std::chrono::milliseconds(kPingPatience), ended);
    if (IsAnswered(peer.channel(), call) || ended.stop_requested()) continue;
    peer.channels_.Close(peer.address_, Traffic::kData);
    return TryCancel();
  }
}

grpc::Status Handle(grpc::ServerContext* context, std::initializer_list<Role> callers,
                    const std::function<void()>& body) {
  try {
    context->AddInitialMetadata(kVersionKey, LOGMILL_VERSION);
    Admit(*context, callers);
    body();
    return grpc::Status::OK;
  } catch (const Error& error) {
    switch (error.kind()) {
      case Failure::kUsage:
        return {grpc::INVALID_ARGUMENT, error.what()};
      case Failure::kBadInput:
        return {grpc::FAILED_PRECONDITION, error.what()};
      case Failure::kRefused:
        spdlog::warn("refused {}: {}", context->peer(), error.what());
        return {grpc::PERMISSION_DENIED, error.what()};
      case Failure::kUnavailable:
        return {grpc::UNAVAILABLE, error.what()};
      default:
        return {grpc::ABORTED, error.what()};
    }
  } catch (const std::exception& error) {
    spdlog::error("a request failed: {}", error.what());
    return {grpc::ABORTED, error.what()};
  }
}

bool CallerHas(const grpc::ServerContext* context, Role role) {
  return std::ranges::count(
             context->auth_context()->FindPropertyValues(GRPC_X509_SAN_PROPERTY_NAME),
             RoleName(role)) > 0;
}

std::string CallerOf(const grpc::ServerContext* context) {
  const std::vector<grpc::string_ref> names =
      context->auth_context()->FindPropertyValues(GRPC_X509_CN_PROPERTY_NAME);
  return names.empty() ? "nobody" : Printable({names[0].data(), names[0].size()});
}

}  // namespace logmill
