#include "store/database.h"

#include <sqlite3.h>

namespace logmill {

Database::Database(const Path& path)
    : name_(Printable(path.native())),
      ballast_(path.parent_path() / "ballast"),
      connection_(nullptr, sqlite3_close) {
  sqlite3* connection = nullptr;
  const int status = sqlite3_open(path.c_str(), &connection);
  connection_.reset(connection);
  Check(status);
  Run("PRAGMA busy_timeout = 5000");  // For a backup, which is another process.
  WithRoom([&] {
    if (Number("PRAGMA page_count") == 0) Run("PRAGMA auto_vacuum = FULL");
    Run("PRAGMA journal_mode = WAL");
  });
  // A short journal is soon written over from its start, which takes no more of the disk.
  Run("PRAGMA wal_autocheckpoint = 64");
  Run("PRAGMA journal_size_limit = 524288");
}

void Database::WithRoom(const std::function<void()>& work) {
  while (true) {
    lacked_room_ = false;
    try {
      return work();
    } catch (const Error&) {
      if (!lacked_room_ || !ballast_.ReleaseSlice()) throw;
    }
  }
}

void Database::Transaction(const std::function<void()>& work) {
  Run("PRAGMA synchronous = FULL");
  WithRoom([&] {
    Run("BEGIN IMMEDIATE");
    try {
      work();
      Run("COMMIT");
    } catch (...) {
      sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
      throw;
    }
  });
  Run("PRAGMA synchronous = NORMAL");
}

void Database::BringTo(uint64_t version, const std::function<void(uint64_t found)>& upgrade) {
  const uint64_t found = Number("PRAGMA user_version");
  if (found > version) {
    Fail(Failure::kBadInput, "{}: a later logmill wrote this (version {}); upgrade this one", name_,
         found);
  }
  if (found == version) return;
  Transaction([&] {
    upgrade(found);
    Run(fmt::format("PRAGMA user_version = {}", version).c_str());
  });
}

std::vector<std::string> Database::Run(const char* sql, Parameters parameters) {
  sqlite3_stmt* statement = nullptr;
  Check(sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  int index = 0;
  for (const Parameter& parameter : parameters) {
    const Text* text = std::get_if<Text>(&parameter);
    Check(text != nullptr
              ? sqlite3_bind_blob64(statement, ++index, text->data(), text->size(), nullptr)
              : sqlite3_bind_int64(statement, ++index, std::get<int64_t>(parameter)));
  }

  std::vector<std::string> values;
  int status = SQLITE_ROW;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
      values.emplace_back(
          Text(bytes, static_cast<size_t>(sqlite3_column_bytes(statement, column))));
    }
  }
  if (status != SQLITE_DONE) Check(status);
  return values;
}

void Database::Check(int status) {
  if (status == SQLITE_OK) return;
  // SQLite calls it an I/O error when the index of its journal finds no room, or a quota is met.
  lacked_room_ = status == SQLITE_FULL || status == SQLITE_IOERR || status == SQLITE_CANTOPEN;
  Fail(Failure::kSystem, "{}: {}", name_, sqlite3_errmsg(connection_.get()));
}

}  // namespace logmill
