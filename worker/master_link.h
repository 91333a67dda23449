#pragma once

#include <spdlog/spdlog.h>

#include <optional>

#include "common/rpc.h"
#include "common/thread_pool.h"
#include "proto/master.grpc.pb.h"

namespace logmill {

// For the calls that may carry a whole catalog.
inline constexpr std::chrono::minutes kCatalogDeadline(5);

// A worker's calls to its master. Any thread may make them.
class MasterLink : public Peer {
 public:
  using Stub = pb::MasterForWorkers::Stub;
  template <typename Request, typename Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

  MasterLink(Channels& channels, std::string address)
      : Peer(channels, Role::kMaster, std::move(address)) {}

  template <typename Request, typename Response>
  Response AskOnce(Method<Request, Response> method, const Request& request,
                   std::chrono::milliseconds deadline, const std::stop_token& stop) const {
    Call call(deadline, stop);
    Response response;
    Check((Stub(channel()).*method)(&call, request, &response), call);
    return response;
  }

  // Repeats the call until the master answers it. Returns nothing only when told to stop.
  template <typename Request, typename Response>
  std::optional<Response> Ask(Method<Request, Response> method, const Request& request,
                              std::chrono::milliseconds deadline,
                              const std::stop_token& stop) const {
    std::string last_problem;
    std::chrono::milliseconds pause{};
    do {
      try {
        return AskOnce(method, request, deadline, stop);
      } catch (const Error& error) {
        if (!stop.stop_requested() && std::exchange(last_problem, error.what()) != error.what())
          spdlog::warn("{}", error.what());
        // Each refusal is a line in the master's log.
        pause = std::chrono::milliseconds(error.kind() == Failure::kRefused ? 5000 : 200);
      }
    } while (Pause(pause, stop));
    return std::nullopt;
  }
};

}  // namespace logmill
