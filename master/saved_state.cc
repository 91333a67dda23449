#include "master/saved_state.h"

#include <spdlog/spdlog.h>

#include "common/duration.h"
#include "common/fault_point.h"
#include "store/catalog_tables.h"

namespace logmill {
namespace {

constexpr uint64_t kVersion = 2;
constexpr const char* kFileName = "master.db";
constexpr uint32_t kLargestPage = 1000;

// No program can give a copy of a file the original's time of change.
std::string MarkOf(const Path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return "none";
  return fmt::format("{} {}.{}", status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace

SavedState::SavedState(const Path& data_dir, const ResultStore& results, int64_t expiry)
    : database_(data_dir / kFileName), results_(results) {
  database_.BringTo(kVersion, [&](uint64_t found) {
    if (found == 0) CreateVersion1();
    for (const std::string& id :
         database_.Run("SELECT id FROM submissions WHERE ended_at > 0 AND ended_at < ?", {expiry}))
      results_.Remove(id);
    UpgradeToVersion2();
  });
  submissions_ = database_.Number("SELECT count(*) FROM submissions");
  bytes_of_results_ = database_.Number("SELECT coalesce(sum(size), 0) FROM submissions");
  // A crash may have come between the last submission's ending and the trimming of its results.
  for (const auto& last :
       database_.Select<pb::Submission>("SELECT record FROM submissions WHERE ended_at > 0"
                                        " AND ended_at = (SELECT max(ended_at) FROM submissions)"))
    results_.Trim(last);
  BeginEpoch(data_dir);
  RefillBallast();
}

void SavedState::CreateVersion1() {
  database_.Run("CREATE TABLE epoch (number INTEGER NOT NULL)");
  database_.Run("INSERT INTO epoch VALUES (0)");
  database_.Run(
      "CREATE TABLE submissions (arrival INTEGER PRIMARY KEY, id BLOB UNIQUE NOT NULL,"
      " ended_at INTEGER NOT NULL, status BLOB NOT NULL, record BLOB NOT NULL)");
  database_.Run("CREATE INDEX by_end ON submissions (ended_at)");
  database_.Run(
      "CREATE TABLE picks (submission BLOB, stage INTEGER, task INTEGER, record BLOB NOT NULL,"
      " PRIMARY KEY (submission, stage, task))");
  database_.Run("CREATE TABLE condemned (upload BLOB, block INTEGER, PRIMARY KEY (upload, block))");
}

void SavedState::UpgradeToVersion2() {
  CreateCatalogTables(database_);
  // The puts that version 1 knew are those of its files, and those of the blocks that it removed.
  pb::CatalogChange known;
  for (const auto& file : database_.Select<pb::StoredFile>("SELECT record FROM files"))
    (*known.mutable_last_puts())[file.upload()] = 0;
  for (const std::string& upload : database_.Run("SELECT DISTINCT upload FROM condemned"))
    (*known.mutable_last_puts())[upload] = 0;
  WriteCatalogChange(known, database_);
  database_.Run("DROP TABLE condemned");

  database_.Run("ALTER TABLE submissions ADD COLUMN size INTEGER NOT NULL DEFAULT 0");
  for (const std::string& id : database_.Run("SELECT id FROM submissions WHERE ended_at > 0")) {
    database_.Run("UPDATE submissions SET size = length(record) + ? WHERE id = ?",
                  {static_cast<int64_t>(results_.SizeOf(FindSubmission(id).value())), id});
  }
}

void SavedState::BeginEpoch(const Path& data_dir) {
  const Path started = data_dir / "started";
  led_before_ = database_.Run("SELECT id FROM catalog").at(0) == MarkOf(started);
  // By the clock too, so that a master on an empty or older folder repeats no epoch.
  epoch_ = std::max<uint64_t>(database_.Number("SELECT number FROM epoch") + 1, UnixSeconds());
  try {
    File::Create(started, 0600).Sync();
    folder_mark_ = MarkOf(started);
    FaultPoint("master-marked-folder");
    database_.Transaction([&] {
      database_.Run("UPDATE epoch SET number = ?", {static_cast<int64_t>(epoch_)});
      if (led_before_) database_.Run("UPDATE catalog SET id = ?", {folder_mark_});
    });
  } catch (const Error& error) {
    spdlog::error("cannot record this start, and goes on without: {}", error.what());
  }
}

void SavedState::Backup(const Path& data_dir, const Path& file) {
  File::Open(data_dir / kFileName, Failure::kBadInput);
  if (std::filesystem::exists(file))
    Fail(Failure::kBadInput, "{}: exists already", Printable(file.native()));
  Draft draft(file);
  File copy = File::Create(draft.path(), 0600);
  Database(data_dir / kFileName).Run("VACUUM INTO CAST(? AS TEXT)", {draft.path().native()});
  // Even in its own folder, the backup must not pass for the latest state.
  if (Database copied(draft.path()); copied.Number("PRAGMA user_version") >= 2)
    copied.Run("UPDATE catalog SET id = ''");
  copy.Sync();
  draft.Publish();
}

void SavedState::Save(const pb::Submission& submission) {
  const pb::Status& status = submission.status();
  const std::string record = submission.SerializeAsString();
  const bool has_ended = status.ended_at() != 0;
  const uint64_t size = has_ended ? record.size() + results_.SizeOf(submission) : 0;
  database_.Transaction([&] {
    database_.Run(
        "INSERT INTO submissions (id, ended_at, status, record, size) VALUES (?1, ?2, ?3, ?4, ?5)"
        " ON CONFLICT (id) DO UPDATE SET ended_at = ?2, status = ?3, record = ?4, size = ?5",
        {status.id(), status.ended_at(), status.SerializeAsString(), record,
         static_cast<int64_t>(size)});
    if (has_ended) database_.Run("DELETE FROM picks WHERE submission = ?", {status.id()});
  });
  bytes_of_results_ += size;
  if (!has_ended) {
    ++submissions_;
    return;
  }
  FaultPoint("master-saved-ending");
  results_.Trim(submission);
}

// A pick that a power cut takes back is only work to do again, so it does not wait for the disk.
void SavedState::Save(const std::string& submission, const pb::Pick& pick) {
  database_.Run("REPLACE INTO picks VALUES (?, ?, ?, ?)",
                {submission, pick.stage(), pick.task(), pick.SerializeAsString()});
}

std::optional<pb::Submission> SavedState::FindSubmission(const std::string& id) {
  auto found =
      database_.Select<pb::Submission>("SELECT record FROM submissions WHERE id = ?", {id});
  return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
}

std::vector<pb::Submission> SavedState::Unfinished() {
  return database_.Select<pb::Submission>(
      "SELECT record FROM submissions WHERE ended_at = 0 ORDER BY arrival");
}

std::vector<pb::Pick> SavedState::PicksOf(const std::string& submission) {
  return database_.Select<pb::Pick>("SELECT record FROM picks WHERE submission = ?", {submission});
}

pb::SubmissionList SavedState::NewestFirst(const pb::SubmissionRange& range) {
  const uint32_t limit = std::min(range.limit(), kLargestPage);
  const std::vector<std::string> cells = database_.Run(
      "SELECT arrival, status FROM submissions WHERE arrival < ? ORDER BY arrival DESC LIMIT ?",
      {range.before() == 0 ? INT64_MAX : static_cast<int64_t>(range.before()), limit});
  pb::SubmissionList list;
  list.set_total(submissions_);
  for (size_t i = 0; i < cells.size(); i += 2) {
    list.add_submissions()->ParseFromString(cells[i + 1]);
    if (i / 2 + 1 == limit) list.set_next(std::stoull(cells[i]));
  }
  return list;
}

std::vector<SavedState::Ended> SavedState::FirstToEnd(int64_t count) {
  const std::vector<std::string> cells = database_.Run(
      "SELECT id, ended_at, status FROM submissions WHERE ended_at > 0"
      " ORDER BY ended_at, arrival LIMIT ?",
      {count});
  std::vector<Ended> ended;
  for (size_t i = 0; i < cells.size(); i += 3) {
    pb::Status status;
    status.ParseFromString(cells[i + 2]);
    ended.push_back({cells[i], std::stoll(cells[i + 1]),
                     std::ranges::count(status.jobs(), pb::SUCCEEDED, &pb::JobStatus::state) > 0});
  }
  return ended;
}

// The files go first: that makes room for the journal, and a crash leaves a row to try again by.
void SavedState::DeleteSubmission(const std::string& id) {
  results_.Remove(id);
  FaultPoint("master-removed-results");
  std::vector<std::string> sizes;
  database_.Transaction(
      [&] { sizes = database_.Run("DELETE FROM submissions WHERE id = ? RETURNING size", {id}); });
  for (const std::string& size : sizes) {
    bytes_of_results_ -= std::stoull(size);
    --submissions_;
  }
}

void SavedState::Save(const pb::CatalogChange& change) {
  database_.Transaction([&] {
    WriteCatalogChange(change, database_);
    if (change.is_whole()) database_.Run("UPDATE catalog SET id = ?", {folder_mark_});
  });
  if (change.is_whole()) FaultPoint("master-took-over");
}

pb::CatalogChange SavedState::WholeCatalog() { return ReadWholeCatalog(database_); }

}  // namespace logmill
