#pragma once

#include <spdlog/spdlog.h>

#include <optional>

#include "common/rpc.h"
#include "common/thread_pool.h"
#include "proto/master.grpc.pb.h"

namespace logmill {

// A worker's calls to its master. Any thread may make them.
class MasterLink {
 public:
  using Stub = pb::MasterForWorkers::Stub;
  template <typename Request, typename Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

  MasterLink(Channels& channels, std::string address)
      : channels_(channels), address_(std::move(address)) {}

  [[nodiscard]] Stub stub() const { return {channels_.To(Role::kMaster, address_)}; }
  [[nodiscard]] std::string name() const { return "the master at " + address_; }

  template <typename Request, typename Response>
  Response AskOnce(Method<Request, Response> method, const Request& request,
                   std::chrono::milliseconds deadline, const std::stop_token& stop) const {
    Call call(deadline, stop);
    Response response;
    Check((stub().*method)(&call, request, &response), name());
    return response;
  }

  // Repeats the call until the master answers it. Returns nothing only when told to stop.
  template <typename Request, typename Response>
  std::optional<Response> Ask(Method<Request, Response> method, const Request& request,
                              std::chrono::milliseconds deadline,
                              const std::stop_token& stop) const {
    std::string last_problem;
    do {
      try {
        return AskOnce(method, request, deadline, stop);
      } catch (const Error& error) {
        if (!stop.stop_requested() && std::exchange(last_problem, error.what()) != error.what())
          spdlog::warn("{}", error.what());
      }
    } while (Pause(std::chrono::milliseconds(200), stop));
    return std::nullopt;
  }

 private:
  Channels& channels_;
  std::string address_;
};

}  // namespace logmill
