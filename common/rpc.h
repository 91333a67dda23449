// The one place that makes channels and servers. Every connection is mutual TLS.
#pragma once

#include <grpcpp/grpcpp.h>

#include <chrono>
#include <map>
#include <mutex>
#include <stop_token>

#include "common/credentials.h"

namespace logmill {

// Returns `address`, or throws a usage error if it is not HOST:PORT.
const std::string& CheckedAddress(Text option, const std::string& address);

// Keeps one channel to each peer. Any thread may call it.
class Channels {
 public:
  explicit Channels(Credentials credentials);
  std::shared_ptr<grpc::Channel> To(Role role, const std::string& address);

  // A peer that did not answer is tried last for a while, so that it costs one wait and not many.
  void Suspect(const std::string& address);
  std::vector<std::string> LikeliestFirst(std::vector<std::string> addresses);

 private:
  Credentials credentials_;
  std::map<std::string, std::chrono::steady_clock::time_point> suspected_until_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<grpc::Channel>> channels_;
};

class Server {
 public:
  // Port 0 takes any free port. Throws if it cannot listen.
  Server(const std::string& listen, const Credentials& credentials,
         const std::vector<grpc::Service*>& services);
  ~Server();

  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
};

// A peer that goes silent is noticed by keepalive pings within seconds. These are the last resort.
inline constexpr std::chrono::seconds kCallDeadline(10);
inline constexpr std::chrono::seconds kStreamDeadline(24 * 3600);

// The context of one call, which ends at its deadline or when `stop` is requested.
class Call : public grpc::ClientContext {
 public:
  explicit Call(std::chrono::milliseconds deadline, const std::stop_token& stop = {})
      : on_stop_(stop, [this] { TryCancel(); }) {
    set_deadline(std::chrono::system_clock::now() + deadline);
  }
  ~Call() { TryCancel(); }  // A stream may have been left half read.

 private:
  std::stop_callback<std::function<void()>> on_stop_;
};

// The Error that the peer threw, or one that says that `peer` is out of reach.
Error ErrorOf(const grpc::Status& status, Text peer);

inline void Check(const grpc::Status& status, Text peer) {
  if (!status.ok()) throw ErrorOf(status, peer);
}

// Runs the body of a handler, and turns what it throws into a status.
grpc::Status Handle(const std::function<void()>& body);

}  // namespace logmill
