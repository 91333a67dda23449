#include "master/database.h"

#include <sqlite3.h>

#include "common/text.h"

namespace logmill {

Database::Database(const Path& path)
    : name_(Printable(path.native())), connection_(nullptr, sqlite3_close) {
  sqlite3* connection = nullptr;
  const int status = sqlite3_open(path.c_str(), &connection);
  connection_.reset(connection);
  Check(status);
  Run("PRAGMA busy_timeout = 5000");  // For a backup, which is another process.
  Run("PRAGMA journal_mode = WAL");
}

void Database::Transaction(const std::function<void()>& work) {
  Run("PRAGMA synchronous = FULL");
  Run("BEGIN IMMEDIATE");
  try {
    work();
    Run("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
  Run("PRAGMA synchronous = NORMAL");
}

std::vector<std::string> Database::Run(const char* sql,
                                       std::initializer_list<Parameter> parameters) {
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
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, 0));
    values.emplace_back(Text(bytes, static_cast<size_t>(sqlite3_column_bytes(statement, 0))));
  }
  if (status != SQLITE_DONE) Check(status);
  return values;
}

void Database::Check(int status) const {
  if (status != SQLITE_OK)
    Fail(Failure::kSystem, "{}: {}", name_, sqlite3_errmsg(connection_.get()));
}

}  // namespace logmill
