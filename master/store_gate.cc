#include "master/store_gate.h"

#include <fmt/format.h>

#include <thread>

#include "common/error.h"
#include "common/text.h"
#include "master/scheduler.h"

namespace logmill {
namespace {

// A client gives its first call three seconds, and later calls ten.
constexpr Instant kWaitToRead(1000);
constexpr Instant kWaitToChange(4000);
constexpr Instant kWaitForCopies(5000);

}  // namespace

StoreGate::StoreGate(Strand& strand, CatalogLeader& leader, const Roster& roster)
    : strand_(strand),
      leader_(leader),
      roster_(roster),
      started_blank_(leader.catalog().version().term() == 0) {}

// To a master with an empty folder, a new worker that joins first looks like a new cluster. Workers
// that hold an earlier catalog get a moment to show otherwise.
void StoreGate::AwaitEarlierWorkers() const {
  if (started_blank_) std::this_thread::sleep_until(started_ + std::chrono::milliseconds(700));
}

void StoreGate::Read(const std::function<void()>& work) {
  AwaitEarlierWorkers();
  strand_.RunUntil(kTopic, kWaitToRead, [&] { return leader_.IsSure(); });
  strand_.Run([&] { leader_.IsSure() ? work() : Refuse(); });
}

void StoreGate::Change(const std::function<void()>& work) {
  AwaitEarlierWorkers();
  strand_.RunUntil(kTopic, kWaitToChange, [&] { return leader_.CanChange(); });
  CatalogLeader::Ticket ticket;
  strand_.Run([&] {
    leader_.CanChange() ? work() : Refuse();
    ticket = leader_.latest();
    strand_.Announce(kTopic);
  });
  strand_.RunUntil(kTopic, kWaitForCopies, [&] {
    return leader_.IsDurable(ticket) || leader_.latest().term != ticket.term;
  });
  strand_.Run([&] {
    if (leader_.IsDurable(ticket)) return;
    // The client then asks again, which is safe.
    if (leader_.CanChange() || leader_.latest().term != ticket.term)
      Fail(Failure::kUnavailable, "the workers have not yet stored the change");
    Fail(Failure::kBadInput,
         "too few workers have stored the change, which may or may not last: {}", WhyNotWritable());
  });
}

void StoreGate::NoteDefector(const std::string& worker, const std::string& master, bool has_led) {
  defector_ = {worker, master};
  was_replaced_ = has_led;
}

std::string StoreGate::RivalMaster() const {
  const auto& [worker, master] = defector_;
  if (!leader_.AbsentVoters().contains(worker)) return "";
  if (was_replaced_) {
    return fmt::format(
        "it was replaced, and its worker {} now serves the master at {}\n  use that master, and "
        "stop this one",
        worker, Printable(master));
  }
  return fmt::format(
      "its worker {} serves another master, at {}\n  use that master, or to move the store here, "
      "point the workers at this one",
      worker, Printable(master));
}

std::string StoreGate::WhyNotWritable() const {
  if (std::string rival = RivalMaster(); !rival.empty()) return rival;
  const std::set<std::string> absent = leader_.AbsentVoters();
  if (!absent.empty()) {
    return fmt::format(
        "{} that {} its catalog {} away ({})\n  start {}; for one that is gone for good, run: "
        "logmill workers forget NAME",
        Plural(absent.size(), "worker"), absent.size() == 1 ? "keeps" : "keep",
        absent.size() == 1 ? "is" : "are", fmt::join(absent, ", "),
        absent.size() == 1 ? "it" : "them");
  }
  const pb::WorkerList list = roster_.List();
  const bool has_keeper = std::ranges::any_of(list.workers(), [](const auto& worker) {
    return worker.alive() && !worker.copy_id().empty();
  });
  return has_keeper
             ? "its catalog is not yet on the workers' disks; see their logs and the master's"
             : "no worker that keeps blocks has joined\n  start one without --no-store";
}

void StoreGate::Refuse() const {
  // Just after a start the workers are still on their way, and the client should try again.
  const bool is_early = std::chrono::steady_clock::now() - started_ < kWorkerSilenceLimit;
  Fail(is_early ? Failure::kUnavailable : Failure::kBadInput, "{}: {}",
       leader_.IsSure() ? "the store can be read, but not changed"
                        : "the master cannot be sure what the store holds, and deletes nothing",
       WhyNotWritable());
}

}  // namespace logmill
