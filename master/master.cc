#include "master/master.h"

#include <spdlog/spdlog.h>

#include "common/duration.h"
#include "common/fault_point.h"
#include "common/ids.h"
#include "common/rpc.h"
#include "common/text.h"
#include "master/resumption.h"

namespace logmill {
namespace {

constexpr Instant kTickPeriod(250);
constexpr Instant kLongestWait(1000);
constexpr Instant kBetweenHeadways(250);
constexpr Instant kSettlingTime(1500);
constexpr int kAttemptBitsPerEpoch = 32;

// Topics on the strand. Each worker's name is one too, and no name has a line end.
constexpr const char* kProgress = "\nprogress";
constexpr const char* kJoined = "\njoined";

Instant Now() {
  return std::chrono::duration_cast<Instant>(std::chrono::steady_clock::now().time_since_epoch());
}

pb::Order ForgetOrder(const std::string& submission) {
  pb::Order order;
  order.set_forget_submission(submission);
  return order;
}

}  // namespace

Master::Master(const MasterOptions& options)
    : started_(Now()),
      retention_(options.retention),
      results_(options.data_dir / "results", options.disk_reserve),
      state_(options.data_dir, results_, UnixSeconds() - retention_.seconds),
      roster_([this](const std::string& worker) { strand_.Announce(worker); }),
      leader_({Catalog(state_.WholeCatalog()), state_.led_before(), RandomNumber()},
              [this](const pb::CatalogChange& change) { state_.Save(change); }),
      store_(leader_, roster_),
      gate_(strand_, leader_, roster_),
      coordinator_(state_.epoch() << kAttemptBitsPerEpoch, started_),
      strand_(kTickPeriod, [this] { Tick(); }) {
  strand_.Run([this] {
    roster_.Remember(leader_.KnownWorkers());
    AdvanceCatalog();
    for (pb::Submission& submission : state_.Unfinished()) Resume(std::move(submission));
  });
}

void Master::Resume(pb::Submission submission) {
  const std::string id = submission.status().id();
  try {
    const std::vector<pb::Pick> picks = state_.PicksOf(id);
    StagePlan stages = StagesToResume(*submission.mutable_plan(), picks);
    spdlog::info("submission {}: resumed, with {} done", id, Plural(picks.size(), "task"));
    store_.PinUpload(id);
    const std::chrono::seconds age(UnixSeconds() - submission.status().submitted_at());
    Carry(coordinator_.Submit(submission, std::move(stages), picks, Now() - age, Now()));
  } catch (const Error& error) {
    MarkFailed(fmt::format("the master cannot resume this: {}", error.what()), submission);
    Actions actions;
    actions.ended.push_back(std::move(submission));
    Carry(std::move(actions));
  }
}

void Master::AwaitWorkers() {
  const Instant left = started_ + kSettlingTime - Now();
  if (left > Instant())
    strand_.RunUntil(kJoined, left, [&] { return roster_.AllAlive() && roster_.CountAlive() > 0; });
}

void Master::UseStore(const std::function<void(FileStore&)>& work) {
  AwaitWorkers();
  strand_.Run([&] { work(store_); });
}

pb::UploadId Master::BeginPut() {
  pb::UploadId upload;
  AwaitWorkers();
  gate_.Change([&] {
    results_.CheckRoom(0);
    upload.set_id(store_.BeginPut(Now()));
  });
  return upload;
}

void Master::CommitFiles(const pb::FileCommit& commit) {
  gate_.Change([&] { store_.Commit(commit); });
  FaultPoint("master-put-is-durable");
}

void Master::RemoveFiles(const pb::FileList& files) {
  gate_.Change([&] { store_.Remove(files); });
  FaultPoint("master-removal-is-durable");
}

std::vector<pb::StoredFile> Master::ListFiles(const std::string& path) {
  std::vector<pb::StoredFile> files;
  AwaitWorkers();
  gate_.Read([&] { files = store_.List(path); });
  return files;
}

void Master::CheckHasWorkers() const {
  if (roster_.CountAlive() > 0) return;
  if (const std::string rival = gate_.RivalMaster(); !rival.empty())
    Fail(Failure::kBadInput, "this master has no live workers: {}", rival);
  Fail(Failure::kBadInput, "the cluster has no live workers; see: logmill workers");
}

void Master::OpenUpload(const std::string& upload) {
  UseStore([&](FileStore& store) {
    if (!gate_.RivalMaster().empty()) CheckHasWorkers();
    store.OpenUpload(upload, Now());
    results_.CheckRoom(0);  // Better now than after the upload.
  });
}

void Master::Submit(const pb::SubmitRequest& request) {
  const std::string& id = CheckedId(request.upload());
  pb::Submission submission;
  submission.mutable_status()->set_id(id);
  submission.mutable_status()->set_command(request.command());
  submission.mutable_status()->set_submitted_at(UnixSeconds());
  *submission.mutable_plan() = request.plan();
  UseStore([&](FileStore& store) {
    if (state_.FindSubmission(id)) return;
    CheckHasWorkers();
    results_.CheckRoom(request.ByteSizeLong());
    FitToCluster(*submission.mutable_plan(), roster_.CountAlive());
    // What is malformed must not be saved, or every restart would meet it.
    StagePlan stages = PlanStages(submission.plan());
    state_.Save(submission);
    FaultPoint("master-saved-submission");
    store.PinUpload(id);
    spdlog::info("submission {}: {}", id, Excerpt(request.command(), 200));
    Carry(coordinator_.Submit(std::move(submission), std::move(stages), {}, Now(), Now()));
  });
}

pb::Status Master::Cancel(const std::string& id) {
  pb::Status status;
  strand_.Run([&] {
    Apply(event::Cancelled{id});
    status = Lookup(id, false).status();
  });
  return status;
}

pb::Submission Master::AwaitChange(const std::string& id, const pb::Status& known) {
  const std::string as_known = known.SerializeAsString();
  pb::Submission submission;
  strand_.RunUntil(kProgress, kLongestWait, [&] {
    submission = Lookup(id, false);
    return submission.status().SerializeAsString() != as_known;
  });
  return submission;
}

pb::Submission Master::GetSubmission(const std::string& id) {
  pb::Submission submission;
  strand_.Run([&] { submission = Lookup(id, true); });
  return submission;
}

pb::SubmissionList Master::ListSubmissions(const pb::SubmissionRange& range) {
  pb::SubmissionList list;
  strand_.Run([&] {
    list = state_.NewestFirst(range);
    for (pb::Status& status : *list.mutable_submissions()) {
      if (status.ended_at() == 0) status = Lookup(status.id(), false).status();
    }
  });
  return list;
}

void Master::RemoveSubmission(const std::string& id) {
  strand_.Run([&] {
    if (Lookup(id, false).status().ended_at() == 0)
      Fail(Failure::kBadInput, "{0} has not ended; first run: logmill cancel {0}", id);
    state_.DeleteSubmission(id);
    unsaved_.erase(id);
  });
}

pb::WorkerList Master::ListWorkers() {
  pb::WorkerList list;
  strand_.Run([&] { list = roster_.List(); });
  return list;
}

void Master::ForgetWorker(const std::string& name) {
  UseStore([&](FileStore& store) {
    roster_.CheckIsLost(name);
    leader_.Forget(name);
    roster_.Remember(leader_.KnownWorkers());
    store.replicas().ForgetWorker(name);
    AdvanceCatalog();
  });
}

void Master::Register(pb::Registration registration, const std::string& holder,
                      bool may_take_any_name) {
  pb::WorkerInfo& worker = *registration.mutable_worker();
  CheckedAddress("the worker's address", worker.address());
  for (const std::string& upload : registration.uploads()) CheckedId(upload);
  worker.set_holder(holder);
  const std::string& name = worker.name();
  // It may have had the name since before names were tied to certificates.
  const bool had_name = std::ranges::any_of(registration.catalog().workers(), [&](auto& known) {
    return known.name() == name && known.holder() == holder;
  });
  strand_.Run([&] {
    roster_.CheckName(worker, may_take_any_name || (had_name && roster_.List().workers().empty()));
    if (coordinator_.scheduler().IsAlive(name, registration.incarnation())) return;
    leader_.Join(worker, registration.catalog());
    roster_.Enrol(registration);
    roster_.Remember(leader_.KnownWorkers());
    spdlog::info("worker {} joined from {}", name, Printable(worker.address()));
    store_.Welcome(registration, Now());
    for (const std::string& id : registration.submissions()) {
      if (coordinator_.scheduler().GraphOf(id) == nullptr) roster_.Send(name, ForgetOrder(id));
    }
    Apply(event::WorkerJoined{name, registration.incarnation(), registration.slots()});
    AdvanceCatalog();
    strand_.Announce(kJoined);
  });
}

pb::CatalogChanges Master::FollowCatalog(const pb::CatalogPosition& position,
                                         const std::string& holder) {
  pb::CatalogChanges changes;
  bool heard = false;
  strand_.RunUntil(StoreGate::kTopic, kLongestWait, [&] {
    // Its heartbeat will tell it to register again.
    if (!coordinator_.scheduler().IsAlive(position.name(), position.incarnation())) return false;
    roster_.CheckHolder(position.name(), holder);
    if (!std::exchange(heard, true) && leader_.NoteStored(position.name(), position.stored())) {
      AdvanceCatalog();
      strand_.Announce(StoreGate::kTopic);
    }
    changes = leader_.ChangesFor(position.name());
    return !changes.changes().empty();
  });
  return changes;
}

std::vector<pb::WorkerInfo> Master::MissedWorkers() {
  std::vector<pb::WorkerInfo> missed;
  strand_.Run([&] {
    if (leader_.CanChange()) return;
    for (const std::string& name : leader_.AbsentVoters()) {
      if (const pb::WorkerInfo* worker = roster_.Find(name)) missed.push_back(*worker);
    }
  });
  return missed;
}

void Master::NoteAllegiance(const std::string& worker, const pb::Allegiance& allegiance) {
  strand_.Run([&] {
    if (allegiance.term() <= leader_.catalog().version().term() ||
        allegiance.term() == leader_.latest().term)
      return;
    gate_.NoteDefector(worker, allegiance.master(), has_led_ || state_.led_before());
    leader_.HearOf(allegiance.term());
    AdvanceCatalog();
  });
}

void Master::AdvanceCatalog() {
  try {
    leader_.Advance();
  } catch (const Error& error) {
    log_.Problem(fmt::format("cannot save the catalog: {}", error.what()));
  }
  store_.CatchUp(Now());
  if (std::exchange(was_sure_, leader_.IsSure()) != leader_.IsSure()) {
    spdlog::info("{}", was_sure_ ? "the workers have confirmed the catalog, of " +
                                       Plural(leader_.catalog().files().size(), "file")
                                 : "another master has led the store, so the catalog is in doubt");
    has_led_ = true;
    if (was_sure_ && leader_.lacked_majority()) {
      spdlog::warn(
          "half or more of the catalog's copies are lost, so any put or rm that was made while the "
          "remaining workers were away is lost too");
    }
  }
  if (std::exchange(announced_, leader_.latest().serial) != leader_.latest().serial)
    strand_.Announce(StoreGate::kTopic);
}

pb::Orders Master::Heartbeat(const pb::Pulse& pulse, const std::string& holder) {
  pb::Orders orders;
  bool heard = false;
  strand_.RunUntil(pulse.name(), pulse.headways().empty() ? kLongestWait : kBetweenHeadways, [&] {
    orders.set_register_again(!coordinator_.scheduler().IsAlive(pulse.name(), pulse.incarnation()));
    if (orders.register_again()) return true;
    roster_.CheckHolder(pulse.name(), holder);
    if (!std::exchange(heard, true)) Hear(pulse);
    if (pulse.takes_blocks() != roster_.Find(pulse.name())->takes_blocks())
      store_.replicas().Review();
    orders = roster_.Collect(pulse);
    orders.set_may_leave(coordinator_.scheduler().MayLeave(pulse.name()));
    return !orders.orders().empty() || (pulse.draining() && orders.may_leave());
  });
  return orders;
}

void Master::Hear(const pb::Pulse& pulse) {
  Apply(event::WorkerHeard{pulse.name(), pulse.incarnation(), pulse.draining()});
  for (const pb::Headway& headway : pulse.headways()) {
    const Attempt* attempt = coordinator_.scheduler().FindRunning(headway.attempt());
    if (attempt != nullptr && attempt->worker == pulse.name()) coordinator_.Note(headway);
  }
  if (!pulse.headways().empty()) strand_.Announce(kProgress);
}

void Master::HangUp(const pb::Pulse& pulse, const std::string& holder) {
  if (stopping_) return;
  strand_.Run([&] {
    roster_.CheckHolder(pulse.name(), holder);
    Apply(event::WorkerHungUp{pulse.name(), pulse.incarnation()});
  });
}

void Master::Finish(const pb::Report& report, const std::string& holder) {
  strand_.Run([&] {
    if (const Attempt* attempt = coordinator_.scheduler().FindRunning(report.attempt()))
      roster_.CheckHolder(attempt->worker, holder);
    Carry(coordinator_.Finish(report, Now()));
  });
}

void Master::NoteBlock(const pb::BlockNews& news, const std::string& holder) {
  UseStore([&](FileStore& store) {
    roster_.CheckHolder(news.worker(), holder);
    if (roster_.Find(news.worker()) != nullptr) store.Note(news);
  });
}

void Master::CheckWriter(const pb::PartId& part, const std::string& holder) {
  strand_.Run([&] {
    const Attempt* attempt = coordinator_.scheduler().FindRunning(part.attempt());
    if (attempt == nullptr || attempt->submission != part.submission())
      Fail(Failure::kRefused, "the attempt {} is not running", part.attempt());
    roster_.CheckHolder(attempt->worker, holder);
    results_.Open(part.submission());
  });
}

void Master::CheckReader(const pb::PartId& part, const std::string& holder) {
  strand_.Run([&] {
    for (const auto& [id, attempt] : coordinator_.scheduler().running()) {
      if (attempt.submission == part.submission() &&
          roster_.Find(attempt.worker)->holder() == holder)
        return;
    }
    Fail(Failure::kRefused, "{} runs no task of this submission", holder);
  });
}

void Master::Collect(Metrics& metrics) {
  strand_.Run([&] {
    const uint64_t alive = roster_.CountAlive();
    metrics.Add("workers", "Workers that the master knows.", "state",
                {{"alive", alive}, {"lost", roster_.List().workers_size() - alive}});
    metrics.Add("submissions_running", "Submissions that have not ended.", coordinator_.running());
    metrics.Add("attempts_running", "Attempts at tasks that are running.",
                coordinator_.scheduler().running().size());
    log_.Collect(metrics);
    metrics.Add("blocks_short", "Stored blocks with fewer live copies than were asked for.",
                store_.replicas().CountShort(roster_));
    metrics.Add("store_readable", "1 if the master is sure of the store's catalog.",
                leader_.IsSure() ? 1 : 0);
    metrics.Add("store_writable", "1 if enough workers are there to store a change.",
                leader_.CanChange() ? 1 : 0);
    metrics.Add("results_bytes", "What ended submissions take on the master's disk.",
                state_.bytes_of_results());
  });
}

void Master::Tick() {
  Apply(event::Tick{});
  try {
    RemoveOldResults(retention_, state_, results_);
    for (; !unsaved_.empty(); unsaved_.erase(unsaved_.begin()))
      state_.Save(unsaved_.begin()->second);
    store_.Tick(Now(), /*may_mend=*/roster_.AllAlive() || Now() - started_ >= kWorkerSilenceLimit);
    state_.RefillBallast();
  } catch (const std::exception& error) {
    log_.Problem(fmt::format("cannot clean up: {}", error.what()));
  }
  AdvanceCatalog();
}

void Master::Apply(const Event& event) { Carry(coordinator_.Apply(event, Now())); }

void Master::Carry(Actions actions) {
  for (pb::Submission& submission : actions.ended)
    submission.mutable_status()->set_ended_at(UnixSeconds());
  Save(actions);
  log_.Record(actions);
  for (const std::string& name : actions.lost_workers) {
    roster_.MarkLost(name);
    leader_.Leave(name);
    store_.replicas().Review();
  }
  if (actions.picked) roster_.CountTask(actions.picked->second.worker());
  for (auto& [worker, order] : actions.orders) {
    if (order.has_start()) Address(*order.mutable_start());
    roster_.Send(worker, std::move(order));
  }
  for (const pb::Submission& submission : actions.ended) {
    const std::string& id = submission.status().id();
    roster_.Broadcast(ForgetOrder(id));
    store_.DropUpload(id);
  }
  if (!actions.ended_attempts.empty() || !actions.orders.empty() || !actions.ended.empty())
    strand_.Announce(kProgress);
}

void Master::Save(Actions& actions) {
  try {
    if (actions.picked) state_.Save(actions.picked->first, actions.picked->second);
  } catch (const Error& error) {  // After a restart, the task would merely run again.
    log_.Problem(fmt::format("cannot save a finished task: {}", error.what()));
  }
  if (actions.picked) FaultPoint("master-saved-pick");
  for (pb::Submission& submission : actions.ended) SaveEnded(submission);
}

// A success that is not on the disk must not be told, since a restart could take it back.
void Master::SaveEnded(pb::Submission& submission) {
  try {
    state_.Save(submission);
    // Its client has yet to fetch the rows, so this keeps them for a few seconds.
    static_cast<void>(results_.Read(submission.status().id()));
  } catch (const Error& error) {
    MarkFailed(fmt::format("the master cannot save the result: {}", error.what()), submission);
    submission.clear_attempts();
    unsaved_[submission.status().id()] = submission;
  }
}

void Master::Address(pb::Task& task) const {
  for (pb::Output& input : *task.mutable_inputs()) {
    if (const pb::WorkerInfo* holder = roster_.Find(input.worker()))
      input.set_address(holder->address());
  }
  for (pb::Extent& extent : *task.mutable_extents()) {
    if (extent.has_chunks()) store_.Locate(*extent.mutable_chunks());
    if (!extent.has_sequence()) continue;
    for (pb::BlockSpan& span : *extent.mutable_sequence()->mutable_spans()) store_.Locate(span);
  }
}

pb::Submission Master::Lookup(const std::string& id, bool whole) {
  if (auto running = coordinator_.Find(id, whole, Now())) return std::move(*running);
  if (unsaved_.contains(id)) return unsaved_.at(id);
  std::optional<pb::Submission> ended = state_.FindSubmission(id);
  if (!ended)
    Fail(Failure::kBadInput,
         "there is no submission '{}', or it was removed or has expired; see: logmill jobs",
         Excerpt(id, 40));
  return std::move(*ended);
}

}  // namespace logmill
