// The one place that makes channels and servers. Every connection is mutual TLS.
#pragma once

#include <grpcpp/grpcpp.h>

#include <chrono>
#include <map>
#include <mutex>
#include <thread>

#include "common/credentials.h"

namespace logmill {

// Returns `address`, or throws a usage error if it is not HOST:PORT.
const std::string& CheckedAddress(Text option, const std::string& address);

// Data may fill a slow link for minutes, and its reader may pause for as long. So it has a
// connection of its own, on which nobody waits for an answer to a ping.
enum class Traffic { kControl, kData };

// Keeps the channels to each peer. Any thread may call it.
class Channels {
 public:
  explicit Channels(Credentials credentials);
  std::shared_ptr<grpc::Channel> To(Role role, const std::string& address,
                                    Traffic traffic = Traffic::kControl);
  // The next call gets a new connection.
  void Close(const std::string& address, Traffic traffic);

  [[nodiscard]] const Credentials& credentials() const { return credentials_; }

  // A peer that did not answer is tried last for a while, so that it costs one wait and not many.
  void Suspect(const std::string& address);
  std::vector<std::string> LikeliestFirst(std::vector<std::string> addresses);

 private:
  Credentials credentials_;
  std::map<std::string, std::chrono::steady_clock::time_point> suspected_until_;
  std::mutex mutex_;
  std::map<std::pair<std::string, Traffic>, std::shared_ptr<grpc::Channel>> channels_;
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

// A peer that goes silent is noticed within seconds. These are the last resort.
inline constexpr std::chrono::seconds kCallDeadline(10);
inline constexpr std::chrono::seconds kStreamDeadline(24 * 3600);

// The context of one call, which ends at its deadline or when `stop` is requested.
class Call : public grpc::ClientContext {
 public:
  explicit Call(std::chrono::milliseconds deadline, const std::stop_token& stop = {});
  ~Call() { TryCancel(); }  // A stream may have been left half read.

 private:
  std::stop_callback<std::function<void()>> on_stop_;
};

// A daemon, as whoever calls it sees it.
class Peer {
 public:
  // Without a `name`, it goes by its role and address.
  Peer(Channels& channels, Role role, std::string address, Text name = {});

  [[nodiscard]] std::shared_ptr<grpc::Channel> channel() const {
    return channels_.To(role_, address_);
  }
  [[nodiscard]] const std::string& name() const { return name_; }

  // The Error that it threw, or one that says why it is out of reach.
  [[nodiscard]] Error ErrorOf(const grpc::Status& status) const;

  // Throws if the finished call failed, or was answered by an incompatible version.
  void Check(const grpc::Status& status, const Call& call) const;

 private:
  friend class DataCall;

  [[nodiscard]] std::string Cause(const grpc::Status& status) const;

  Channels& channels_;
  Role role_;
  std::string address_;
  std::string name_;
};

// A call that moves data, and may take any time. Once a second it asks the peer, on the control
// connection, whether it is still there, and ends if no answer comes.
class DataCall : public Call {
 public:
  explicit DataCall(const Peer& peer, const std::stop_token& stop = {});

  [[nodiscard]] const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

 private:
  void Watch(const Peer& peer, const std::stop_token& ended);

  std::shared_ptr<grpc::Channel> channel_;
  std::jthread watchdog_;
};

// Runs the body of a handler, if the caller has one of these roles and a compatible version, and
// turns what it throws into a status.
grpc::Status Handle(grpc::ServerContext* context, std::initializer_list<Role> callers,
                    const std::function<void()>& body);

// The holder of the caller's certificate.
std::string CallerOf(const grpc::ServerContext* context);
bool CallerHas(const grpc::ServerContext* context, Role role);

}  // namespace logmill
