#include "master/history.h"

#include "common/duration.h"

namespace logmill {
namespace {
constexpr int kVersion = 1;
}

History::History(const Path& file) : database_(file) {
  database_.Run("BEGIN IMMEDIATE");
  CreateOrCheckTables();
  epoch_ =
      std::stoull(database_.Run("UPDATE epoch SET number = number + 1 RETURNING number").at(0));
  FailUnfinished();
  database_.Run("COMMIT");
}

void History::CreateOrCheckTables() {
  const int version = std::stoi(database_.Run("PRAGMA user_version").at(0));
  if (version > kVersion) {
    Fail(Failure::kBadInput, "{}: a later logmill wrote this (version {}); upgrade the master",
         database_.name(), version);
  }
  if (version == kVersion) return;
  database_.Run("CREATE TABLE epoch (number INTEGER NOT NULL)");
  database_.Run("INSERT INTO epoch VALUES (0)");
  database_.Run(
      "CREATE TABLE submissions (arrival INTEGER PRIMARY KEY, id BLOB UNIQUE NOT NULL,"
      " ended_at INTEGER NOT NULL, status BLOB NOT NULL, record BLOB NOT NULL)");
  database_.Run("CREATE INDEX by_end ON submissions (ended_at)");
  database_.Run(fmt::format("PRAGMA user_version = {}", kVersion).c_str());
}

void History::FailUnfinished() {
  for (const std::string& bytes :
       database_.Run("SELECT record FROM submissions WHERE ended_at = 0")) {
    auto submission = Parse<pb::Submission>(bytes);
    pb::Status& status = *submission.mutable_status();
    status.set_state(pb::FAILED);
    status.set_ended_at(UnixSeconds());
    for (pb::JobStatus& job : *status.mutable_jobs()) {
      job.set_state(pb::FAILED);
      job.set_error("the master was restarted while the job ran; run it again");
    }
    Save(submission);
  }
}

template <typename Message>
Message History::Parse(const std::string& bytes) const {
  Message message;
  if (!message.ParseFromString(bytes))
    Fail(Failure::kSystem, "{}: a record is corrupt", database_.name());
  return message;
}

void History::Save(const pb::Submission& submission) {
  const pb::Status& status = submission.status();
  database_.Run(
      "INSERT INTO submissions (id, ended_at, status, record) VALUES (?1, ?2, ?3, ?4)"
      " ON CONFLICT (id) DO UPDATE SET ended_at = ?2, status = ?3, record = ?4",
      {status.id(), status.ended_at(), status.SerializeAsString(), submission.SerializeAsString()});
}

std::optional<pb::Submission> History::Find(const std::string& id) {
  const std::vector<std::string> found =
      database_.Run("SELECT record FROM submissions WHERE id = ?", {id});
  return found.empty() ? std::nullopt : std::optional(Parse<pb::Submission>(found[0]));
}

std::vector<pb::Status> History::NewestFirst() {
  std::vector<pb::Status> all;
  for (const std::string& bytes :
       database_.Run("SELECT status FROM submissions ORDER BY arrival DESC")) {
    all.push_back(Parse<pb::Status>(bytes));
  }
  return all;
}

std::vector<std::string> History::Expire(int64_t unix_seconds) {
  return database_.Run("DELETE FROM submissions WHERE ended_at BETWEEN 1 AND ? RETURNING id",
                       {unix_seconds - 1});
}

}  // namespace logmill
