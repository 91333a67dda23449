#include "master/master.h"

#include <spdlog/spdlog.h>

#include "common/duration.h"
#include "common/ids.h"
#include "common/text.h"

namespace logmill {
namespace {

constexpr std::chrono::milliseconds kTickPeriod(250);
constexpr std::chrono::milliseconds kLongestWait(1000);
constexpr int kAttemptBitsPerEpoch = 40;
constexpr const char* kProgress = "";  // The topic for status. Each worker's name is one too.

Instant Now() {
  return std::chrono::duration_cast<Instant>(std::chrono::steady_clock::now().time_since_epoch());
}

}  // namespace

Master::Master(const Path& data_dir, int64_t keep_results_seconds)
    : data_dir_(ClaimDataFolder(data_dir)),
      keep_results_seconds_(keep_results_seconds),
      history_(data_dir / "master.db"),
      results_(data_dir / "results"),
      coordinator_(history_.epoch() << kAttemptBitsPerEpoch),
      strand_(kTickPeriod, [this] { Tick(); }) {}

pb::UploadTerms Master::OpenUpload(const std::string& upload) {
  pb::UploadTerms terms;
  strand_.Run([&] {
    terms.set_workers(static_cast<uint32_t>(LiveWorkers().size()));
    catalog_.Open(CheckedId(upload), Now());
  });
  return terms;
}

pb::BlockPlace Master::PlaceBlock(const pb::BlockId& block) {
  pb::BlockPlace place;
  strand_.Run([&] {
    place.set_worker(catalog_.Place(block.upload(), block.block(), LiveWorkers()));
    place.set_address(roster_.AddressOf(place.worker()));
  });
  return place;
}

void Master::AbandonUpload(const std::string& upload) {
  strand_.Run([&] {
    if (!catalog_.IsPinned(upload)) DropUpload(CheckedId(upload));
  });
}

void Master::Submit(const pb::SubmitRequest& request) {
  const std::string& id = CheckedId(request.upload());
  pb::Submission submission;
  submission.mutable_status()->set_id(id);
  submission.mutable_status()->set_command(request.command());
  submission.mutable_status()->set_submitted_at(UnixSeconds());
  *submission.mutable_plan() = request.plan();
  strand_.Run([&] {
    if (history_.Find(id)) return;
    catalog_.Open(id, Now());
    results_.Open(id);
    const auto homes_of = [&](const pb::Extent::Chunks& chunks) {
      return catalog_.HomesOf(chunks.upload(), chunks.block());
    };
    Actions actions = coordinator_.Submit(std::move(submission), homes_of, Now());
    catalog_.Pin(id);
    if (const pb::Submission* running = coordinator_.Find(id)) Save(*running);
    spdlog::info("submission {}: {}", id, Excerpt(request.command(), 200));
    Carry(std::move(actions));
  });
}

pb::Status Master::Cancel(const std::string& id) {
  pb::Status status;
  strand_.Run([&] {
    Carry(coordinator_.Apply(event::Cancelled{id}, Now()));
    status = Lookup(id).status();
  });
  return status;
}

pb::Status Master::GetStatus(const pb::StatusRequest& request) {
  const std::string known = request.known().SerializeAsString();
  pb::Status status;
  strand_.RunUntil(kProgress, kLongestWait, [&] {
    const pb::Submission* running = coordinator_.Find(request.id());
    status = running != nullptr ? running->status() : Lookup(request.id()).status();
    return status.SerializeAsString() != known;
  });
  return status;
}

pb::Submission Master::GetSubmission(const std::string& id) {
  pb::Submission submission;
  strand_.Run([&] { submission = Lookup(id); });
  return submission;
}

std::vector<pb::Status> Master::ListSubmissions() {
  std::vector<pb::Status> all;
  strand_.Run([&] {
    all = history_.NewestFirst();
    for (pb::Status& status : all) {
      if (const pb::Submission* running = coordinator_.Find(status.id()))
        status = running->status();
    }
  });
  return all;
}

pb::WorkerList Master::ListWorkers() {
  pb::WorkerList list;
  strand_.Run([&] { list = roster_.List(); });
  return list;
}

pb::Welcome Master::Register(const pb::Registration& registration) {
  pb::Welcome welcome;
  strand_.Run([&] {
    roster_.Enrol(registration);
    spdlog::info("worker {} joined from {}", registration.name(),
                 Printable(registration.address()));
    for (const std::string& upload : registration.uploads()) {
      if (!catalog_.Has(upload)) welcome.add_stale_uploads(upload);
    }
    Carry(coordinator_.Apply(
        event::WorkerJoined{registration.name(), registration.incarnation(), registration.slots()},
        Now()));
  });
  return welcome;
}

pb::Orders Master::Heartbeat(const pb::Pulse& pulse) {
  pb::Orders orders;
  bool heard = false;
  strand_.RunUntil(pulse.name(), kLongestWait, [&] {
    orders.set_register_again(!coordinator_.scheduler().IsAlive(pulse.name(), pulse.incarnation()));
    if (orders.register_again()) return true;
    if (!std::exchange(heard, true))
      Carry(coordinator_.Apply(event::WorkerHeard{pulse.name(), pulse.incarnation()}, Now()));
    orders = roster_.Collect(pulse);
    return !orders.orders().empty();
  });
  return orders;
}

void Master::Finish(const pb::Report& report) {
  if (report.outcome() != pb::Report::DONE)
    spdlog::warn("attempt {} failed: {}", report.attempt(), Printable(report.error()));
  strand_.Run([&] { Carry(coordinator_.Finish(report, Now())); });
}

void Master::Tick() {
  Carry(coordinator_.Apply(event::Tick{}, Now()));
  for (const std::string& upload : catalog_.Expired(Now())) DropUpload(upload);
  try {
    for (const std::string& id : history_.Expire(UnixSeconds() - keep_results_seconds_))
      results_.Remove(id);
  } catch (const Error& error) {
    spdlog::error("cannot remove old results: {}", error.what());
  }
}

void Master::Carry(Actions actions) {
  for (const std::string& name : actions.lost_workers) {
    spdlog::warn("worker {} is lost", name);
    roster_.MarkLost(name);
  }
  if (actions.finished) roster_.CountTask(actions.finished->worker);
  for (pb::Submission& submission : actions.ended) {
    submission.mutable_status()->set_ended_at(UnixSeconds());
    Save(submission);
    results_.Trim(submission);
  }
  for (auto& [worker, order] : actions.orders) {
    roster_.Send(worker, std::move(order));
    strand_.Announce(worker);
  }
  for (const pb::Submission& submission : actions.ended) {
    const std::string& id = submission.status().id();
    spdlog::info("submission {}: {}", id, pb::State_Name(submission.status().state()));
    pb::Order forget;
    forget.set_forget_submission(id);
    Broadcast(forget);
    DropUpload(id);
  }
  if (actions.finished || !actions.orders.empty() || !actions.ended.empty())
    strand_.Announce(kProgress);
}

// A master that cannot save would tell clients things that a restart takes back.
void Master::Save(const pb::Submission& submission) {
  try {
    history_.Save(submission);
  } catch (const Error& error) {
    spdlog::critical("cannot save the state, and so must stop: {}", error.what());
    std::_Exit(1);
  }
}

void Master::Broadcast(const pb::Order& order) {
  for (const std::string& worker : roster_.Alive()) {
    roster_.Send(worker, order);
    strand_.Announce(worker);
  }
}

void Master::DropUpload(const std::string& upload) {
  catalog_.Remove(upload);
  pb::Order drop;
  drop.set_drop_upload(upload);
  Broadcast(drop);
}

std::vector<std::string> Master::LiveWorkers() const {
  std::vector<std::string> workers = roster_.Alive();
  if (workers.empty())
    Fail(Failure::kBadInput,
         "the cluster has no live workers; start logmill-worker, and see: logmill workers");
  return workers;
}

pb::Submission Master::Lookup(const std::string& id) {
  if (const pb::Submission* running = coordinator_.Find(id)) return *running;
  std::optional<pb::Submission> ended = history_.Find(id);
  if (!ended)
    Fail(Failure::kBadInput, "there is no submission '{}', or it has expired; see: logmill jobs",
         Excerpt(id, 40));
  return std::move(*ended);
}

}  // namespace logmill
