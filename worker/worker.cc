#include "worker/worker.h"

#include <spdlog/spdlog.h>

#include "common/ids.h"
#include "proto/master.grpc.pb.h"
#include "worker/cluster_site.h"
#include "worker/service.h"
#include "worker/task_runner.h"

namespace logmill {
namespace {

using MasterStub = pb::MasterForWorkers::Stub;

constexpr std::chrono::milliseconds kRetryPause(200);
constexpr std::chrono::milliseconds kHeartbeatDeadline(3000);

std::string AdvertisedAddress(const WorkerOptions& options, const Server& server) {
  if (!options.advertise.empty()) return CheckedAddress("--advertise", options.advertise);
  if (options.listen.starts_with("0.0.0.0:") || options.listen.starts_with("[::]:")) {
    Fail(Failure::kUsage,
         "--listen {} is every address; say by which others reach this worker with --advertise "
         "HOST:PORT",
         options.listen);
  }
  return server.address();
}

}  // namespace

class Worker::Agent {
 public:
  Agent(const WorkerOptions& options, const Credentials& credentials)
      : options_(options),
        data_dir_(ClaimDataFolder(options.data_dir)),
        blocks_(Path(options.data_dir) / "uploads"),
        service_(blocks_, shuffle_),
        server_(options.listen, credentials, {&service_}),
        address_(AdvertisedAddress(options, server_)),
        name_(options.name.empty() ? address_ : options.name),
        channels_(credentials),
        pool_(options.threads),
        site_({name_, CheckedAddress("--master", options.master), channels_, blocks_, shuffle_,
               pool_}),
        runner_(site_, pool_,
                [this](const pb::Report& report, const std::stop_token& stop) {
                  Ask(&MasterStub::Finish, report, kCallDeadline, stop);
                }),
        thread_([this](const std::stop_token& stop) {
          spdlog::info("worker {} listening on {}", name_, server_.address());
          while (!stop.stop_requested()) ServeOneIncarnation(stop);
        }) {}

 private:
  void ServeOneIncarnation(const std::stop_token& stop) {
    pb::Pulse pulse;
    pulse.set_name(name_);
    pulse.set_incarnation(RandomNumber());
    Register(pulse.incarnation(), stop);
    while (true) {
      pulse.set_bytes_stored(blocks_.bytes());
      std::optional<pb::Orders> orders =
          Ask(&MasterStub::Heartbeat, pulse, kHeartbeatDeadline, stop);
      if (!orders || orders->register_again()) break;
      for (pb::Order& order : *orders->mutable_orders()) Obey(std::move(order));
      pulse.set_orders_taken(pulse.orders_taken() + static_cast<uint64_t>(orders->orders_size()));
    }
    runner_.StopAll();
    shuffle_.ForgetAll();
  }

  void Register(uint64_t incarnation, const std::stop_token& stop) {
    pb::Registration registration;
    registration.set_name(name_);
    registration.set_incarnation(incarnation);
    registration.set_address(address_);
    registration.set_threads(static_cast<uint32_t>(options_.threads));
    registration.set_slots(static_cast<uint32_t>(SlotsFor(options_.threads)));
    for (const std::string& upload : blocks_.Uploads()) registration.add_uploads(upload);
    const std::optional<pb::Welcome> welcome =
        Ask(&MasterStub::Register, registration, kCallDeadline, stop);
    if (!welcome) return;
    spdlog::info("registered with the master at {}", options_.master);
    for (const std::string& upload : welcome->stale_uploads()) blocks_.Drop(upload);
  }

  void Obey(pb::Order order) {
    if (order.has_start()) runner_.Start(std::move(*order.mutable_start()));
    if (order.has_stop_attempt()) runner_.Stop(order.stop_attempt());
    if (order.has_forget_submission()) shuffle_.Forget(order.forget_submission());
    if (order.has_drop_upload()) blocks_.Drop(order.drop_upload());
  }

  // Repeats the call until the master answers it. Returns nothing only when told to stop.
  template <typename Request, typename Response>
  std::optional<Response> Ask(grpc::Status (MasterStub::*method)(grpc::ClientContext*,
                                                                 const Request&, Response*),
                              const Request& request, std::chrono::milliseconds deadline,
                              const std::stop_token& stop) {
    std::string last_problem;
    while (!stop.stop_requested()) {
      try {
        Call call(deadline, stop);
        MasterStub master(channels_.To(Role::kMaster, options_.master));
        Response response;
        Check((master.*method)(&call, request, &response), "the master at " + options_.master);
        return response;
      } catch (const Error& error) {
        if (!stop.stop_requested() && std::exchange(last_problem, error.what()) != error.what()) {
          spdlog::warn("{}", error.what());
        }
      }
      Pause(kRetryPause, stop);
    }
    return std::nullopt;
  }

  const WorkerOptions options_;
  File data_dir_;
  BlockStore blocks_;
  ShuffleStore shuffle_;
  WorkerService service_;
  Server server_;
  const std::string address_;
  const std::string name_;
  Channels channels_;
  ThreadPool pool_;
  ClusterSite site_;
  TaskRunner runner_;
  std::jthread thread_;
};

Worker::Worker(const WorkerOptions& options, const Credentials& credentials)
    : agent_(std::make_unique<Agent>(options, credentials)) {}

Worker::~Worker() = default;

}  // namespace logmill
