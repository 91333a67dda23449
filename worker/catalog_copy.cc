#include "worker/catalog_copy.h"

#include "common/fault_point.h"
#include "common/ids.h"
#include "store/catalog_tables.h"

namespace logmill {
namespace {

constexpr uint64_t kVersion = 1;

}  // namespace

CatalogCopy::CatalogCopy(const Path& data_dir, bool takes_blocks)
    : path_(data_dir / "catalog.db"), is_kept_(takes_blocks || std::filesystem::exists(path_)) {
  Reopen();
}

bool CatalogCopy::IsLost() const {
  std::error_code unknown;
  return is_kept_ && !std::filesystem::exists(path_, unknown) && !unknown;
}

void CatalogCopy::Reopen() {
  if (!is_kept_) return;
  Database& database = database_.emplace(path_);
  database.BringTo(kVersion, [&](uint64_t /*found*/) {
    CreateCatalogTables(database);
    database.Run("UPDATE catalog SET id = ?", {RandomId()});
  });
  database.RefillBallast();
  promise_ = database.Number("SELECT promise FROM catalog");
}

void CatalogCopy::AddTo(pb::Registration& registration) {
  if (!database_) return;
  registration.mutable_worker()->set_copy_id(database_->Run("SELECT id FROM catalog").at(0));
  *registration.mutable_catalog() = ReadWholeCatalog(*database_);
}

void CatalogCopy::Follow(const MasterLink& master, pb::CatalogPosition position,
                         const std::stop_token& stop) {
  std::string last_problem;
  while (database_) {
    const std::optional<pb::CatalogChanges> changes =
        master.Ask(&MasterLink::Stub::FollowCatalog, position, kCatalogDeadline, stop);
    if (!changes) return;
    if (changes->changes().empty()) continue;
    try {
      Store(*changes);
      position.set_stored(changes->changes().rbegin()->serial());
    } catch (const Error& error) {
      if (std::exchange(last_problem, error.what()) != error.what())
        spdlog::error("cannot store the catalog: {}", error.what());
      Pause(std::chrono::seconds(1), stop);
    }
  }
}

void CatalogCopy::Store(const pb::CatalogChanges& changes) {
  Database& database = database_.value();
  FaultPoint("worker-got-change");
  uint64_t promise = promise_;
  for (const pb::CatalogChange& change : changes.changes()) {
    if (change.promise() < std::exchange(promise, change.promise()))
      Fail(Failure::kRefused, "it comes from a master that was replaced");
  }
  database.Transaction([&] {
    for (const pb::CatalogChange& change : changes.changes()) WriteCatalogChange(change, database);
  });
  if (IsLost()) Fail(Failure::kSystem, "{} has vanished", Printable(path_.native()));
  promise_ = promise;
  FaultPoint("worker-stored-change");
  database.RefillBallast();
}

}  // namespace logmill
