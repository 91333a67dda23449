#include "worker/worker.h"

#include "common/ids.h"
#include "common/text.h"
#include "worker/block_keeper.h"
#include "worker/catalog_copy.h"
#include "worker/cluster_site.h"
#include "worker/service.h"
#include "worker/task_runner.h"

namespace logmill {
namespace {

using Stub = MasterLink::Stub;

constexpr std::chrono::seconds kHeartbeatDeadline(3);
constexpr std::chrono::seconds kLongestDrain(60);
constexpr std::chrono::hours kLifelineDeadline(24 * 365);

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
  Agent(const WorkerOptions& options, File data_folder, const Credentials& credentials)
      : options_(options),
        data_folder_(std::move(data_folder)),
        channels_(credentials),
        master_(channels_, CheckedAddress("--master", options.master)),
        blocks_({options.data_dir, !options.no_store, options.disk_reserve},
                [this](const pb::BlockId& block) { keeper_.ReportLoss(block); }),
        catalog_(options.data_dir, !options.no_store),
        keeper_(options.name, blocks_, channels_, master_),
        logs_(options.name, options.allowed),
        service_(blocks_, logs_, shuffle_, channels_, [this] { return Allegiance(); }),
        server_(options.listen, credentials, {&service_}),
        address_(AdvertisedAddress(options, server_)),
        pool_(options.threads),
        site_({options.name, master_, channels_, blocks_, logs_, shuffle_, pool_}),
        runner_(site_, pool_, std::bind_front(&Agent::Report, this)),
        thread_([this](const std::stop_token& stop) {
          spdlog::info("worker {} listening on {}", options_.name, server_.address());
          while (!stop.stop_requested()) TryToServe(stop);
        }) {}

  void Drain() {
    draining_ = true;
    const auto give_up = std::chrono::steady_clock::now() + kLongestDrain;
    try {
      while (std::chrono::steady_clock::now() < give_up) {
        const pb::Orders answer =
            master_.AskOnce(&Stub::Heartbeat, Pulse(0), kHeartbeatDeadline, {});
        if (answer.may_leave() || answer.register_again()) return;
        Pause(std::chrono::milliseconds(50), {});
      }
    } catch (const Error&) {  // Without a master, there is nothing to finish.
    }
  }

  void Collect(Metrics& metrics) const {
    metrics.Add("worker_tasks_running", "Tasks that are running.", tasks_running_);
    metrics.Add("worker_tasks_total", "Tasks that have ended.", "outcome",
                {{"done", tasks_done_}, {"failed", tasks_failed_}});
    metrics.Add("worker_read_bytes_total", "Input of the maps that have ended.", read_.bytes);
    metrics.Add("worker_read_lines_total", "Lines of the maps that have ended.", read_.lines);
    metrics.Add("worker_rejected_lines_total", "Those of them that were rejected.", read_.rejected);
    metrics.Add("worker_stored_bytes", "Blocks on this worker's disk.", blocks_.bytes());
    metrics.Add("worker_takes_blocks", "1 if it has room for more blocks.",
                blocks_.HasRoom() ? 1 : 0);
  }

 private:
  static std::string Label(const pb::Task& task) {
    return fmt::format("submission {} task {} attempt {}", Printable(task.submission()),
                       Printable(task.name()), task.attempt());
  }

  void Start(pb::Task task) {
    spdlog::info("{}: started", Label(task));
    ++tasks_running_;
    runner_.Start(std::move(task));
  }

  void Report(const pb::Task& task, const pb::Report& report, const MapCounters& read,
              const std::stop_token& stop) {
    --tasks_running_;
    read_.bytes += read.bytes;
    read_.lines += read.lines;
    read_.rejected += read.rejected;
    if (stop.stop_requested()) return spdlog::info("{}: stopped", Label(task));
    const bool done = report.outcome() == pb::Report::DONE;
    ++(done ? tasks_done_ : tasks_failed_);
    spdlog::log(done ? spdlog::level::info : spdlog::level::warn, "{}: {}", Label(task),
                done ? "done" : Printable(report.error()));
    master_.Ask(&Stub::Finish, report, kCallDeadline, stop);
  }

  void HoldLifeline(const pb::Pulse& pulse, const std::stop_token& stop) {
    do {
      Call call(kLifelineDeadline, stop);
      pb::Nothing nothing;
      const auto writer = Stub(master_.channel()).Attend(&call, &nothing);
      writer->Write(pulse);
      writer->Finish();
    } while (Pause(std::chrono::seconds(1), stop));
  }

  void TryToServe(const std::stop_token& stop) {
    try {
      ServeOneIncarnation(stop);
    } catch (const std::exception& error) {
      spdlog::error("{}", error.what());
      Pause(std::chrono::seconds(1), stop);
    }
    runner_.StopAll();
  }

  void BeginAnewIfWiped() {
    if (!catalog_.IsLost()) return;
    spdlog::warn("{} has lost its files; joining again with what is left",
                 Printable(options_.data_dir));
    data_folder_.reset();
    data_folder_.emplace(ClaimDataFolder(options_.data_dir));
    blocks_.ForgetMissing();
    catalog_.Reopen();
  }

  // Outputs outlast it, since a master that has restarted still counts on them.
  void ServeOneIncarnation(const std::stop_token& stop) {
    incarnation_ = RandomNumber();
    // Only when the master answers are the blocks listed, so that the list is not stale.
    master_.Ask(&Stub::Heartbeat, Pulse(0), kHeartbeatDeadline, stop);
    BeginAnewIfWiped();
    if (!master_.Ask(&Stub::Register, Registration(), kCatalogDeadline, stop)) return;
    spdlog::info("registered with {}", master_.name());
    const std::jthread lifeline(
        [this, pulse = Pulse(0)](const std::stop_token& ended) { HoldLifeline(pulse, ended); });
    const std::jthread follower([this](const std::stop_token& ended) {
      pb::CatalogPosition position;
      position.set_name(options_.name);
      position.set_incarnation(incarnation_);
      catalog_.Follow(master_, position, ended);
    });
    for (uint64_t taken = 0; !catalog_.IsLost();) {
      pb::Pulse pulse = Pulse(taken);
      for (const pb::Headway& headway : runner_.Headways()) *pulse.add_headways() = headway;
      std::optional<pb::Orders> orders =
          master_.Ask(&Stub::Heartbeat, pulse, kHeartbeatDeadline, stop);
      if (!orders || orders->register_again()) break;
      for (pb::Order& order : *orders->mutable_orders()) Obey(std::move(order));
      taken += static_cast<uint64_t>(orders->orders_size());
    }
  }

  [[nodiscard]] pb::Allegiance Allegiance() const {
    pb::Allegiance allegiance;
    allegiance.set_master(options_.master);
    allegiance.set_term(catalog_.promise());
    return allegiance;
  }

  [[nodiscard]] pb::Pulse Pulse(uint64_t orders_taken) const {
    pb::Pulse pulse;
    pulse.set_name(options_.name);
    pulse.set_incarnation(incarnation_);
    pulse.set_orders_taken(orders_taken);
    pulse.set_bytes_stored(blocks_.bytes());
    pulse.set_takes_blocks(blocks_.HasRoom() && !draining_);
    pulse.set_draining(draining_);
    return pulse;
  }

  [[nodiscard]] pb::Registration Registration() {
    pb::Registration registration;
    pb::WorkerInfo& self = *registration.mutable_worker();
    self.set_name(options_.name);
    self.set_address(address_);
    self.set_threads(static_cast<uint32_t>(options_.threads));
    self.set_bytes_stored(blocks_.bytes());
    self.set_takes_blocks(blocks_.HasRoom());
    self.mutable_allowed()->Add(logs_.allowed().begin(), logs_.allowed().end());
    registration.set_incarnation(incarnation_);
    registration.set_slots(static_cast<uint32_t>(SlotsFor(options_.threads)));
    for (const pb::BlockId& block : blocks_.Sealed()) *registration.add_blocks() = block;
    for (const std::string& upload : blocks_.Uploads()) registration.add_uploads(upload);
    for (const std::string& submission : shuffle_.Submissions())
      registration.add_submissions(submission);
    catalog_.AddTo(registration);
    return registration;
  }

  void Obey(pb::Order order) {
    if (order.has_start()) Start(std::move(*order.mutable_start()));
    if (order.has_stop_attempt()) runner_.Stop(order.stop_attempt());
    if (order.has_forget_submission()) shuffle_.Forget(order.forget_submission());
    if (order.has_drop_upload()) blocks_.DropUpload(order.drop_upload(), /*sealed_too=*/false);
    if (order.has_drop_sealed_upload())
      blocks_.DropUpload(order.drop_sealed_upload(), /*sealed_too=*/true);
    if (order.has_drop_block()) blocks_.Drop(order.drop_block());
    if (order.has_copy_block()) keeper_.Copy(order.copy_block());
  }

  const WorkerOptions options_;
  std::optional<File> data_folder_;
  Channels channels_;
  MasterLink master_;
  BlockStore blocks_;
  CatalogCopy catalog_;
  BlockKeeper keeper_;
  OwnLogs logs_;
  ShuffleStore shuffle_;
  WorkerService service_;
  Server server_;
  const std::string address_;
  ThreadPool pool_;
  ClusterSite site_;
  std::atomic<uint64_t> tasks_running_ = 0;
  std::atomic<uint64_t> tasks_done_ = 0;
  std::atomic<uint64_t> tasks_failed_ = 0;
  MapCounters read_;
  TaskRunner runner_;
  std::atomic<uint64_t> incarnation_ = 0;
  std::atomic<bool> draining_ = false;
  std::jthread thread_;
};

Worker::Worker(const WorkerOptions& options, File data_folder, const Credentials& credentials)
    : agent_(std::make_unique<Agent>(options, std::move(data_folder), credentials)) {}

Worker::~Worker() = default;

void Worker::Drain() { agent_->Drain(); }

void Worker::Collect(Metrics& metrics) const { agent_->Collect(metrics); }

}  // namespace logmill
