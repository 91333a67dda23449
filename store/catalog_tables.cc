#include "store/catalog_tables.h"

namespace logmill {
namespace {

int64_t Signed(uint64_t number) { return static_cast<int64_t>(number); }

}  // namespace

void CreateCatalogTables(Database& database) {
  database.Run("CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, record BLOB NOT NULL)");
  database.Run("CREATE TABLE IF NOT EXISTS workers (name BLOB PRIMARY KEY, record BLOB NOT NULL)");
  database.Run("CREATE TABLE open_puts (upload BLOB PRIMARY KEY) WITHOUT ROWID");
  database.Run(
      "CREATE TABLE last_puts (origin BLOB PRIMARY KEY, number INTEGER NOT NULL) WITHOUT ROWID");
  database.Run("CREATE TABLE catalog (term INTEGER, number INTEGER, promise INTEGER, id BLOB)");
  database.Run("INSERT INTO catalog VALUES (0, 0, 0, '')");
}

void WriteCatalogChange(const pb::CatalogChange& change, Database& database) {
  if (change.is_whole()) {
    for (const char* table : {"files", "workers", "open_puts", "last_puts"})
      database.Run(fmt::format("DELETE FROM {}", table).c_str());
  }
  for (const std::string& path : change.removed_paths())
    database.Run("DELETE FROM files WHERE path = ?", {path});
  for (const pb::StoredFile& file : change.added_files())
    database.Run("INSERT INTO files VALUES (?, ?)", {file.path(), file.SerializeAsString()});
  for (const std::string& upload : change.opened_puts())
    database.Run("INSERT INTO open_puts VALUES (?)", {upload});
  for (const std::string& upload : change.closed_puts())
    database.Run("DELETE FROM open_puts WHERE upload = ?", {upload});
  for (const pb::WorkerInfo& worker : change.workers())
    database.Run("REPLACE INTO workers VALUES (?, ?)", {worker.name(), worker.SerializeAsString()});
  for (const std::string& name : change.forgotten_workers())
    database.Run("DELETE FROM workers WHERE name = ?", {name});
  for (const auto& [origin, number] : change.last_puts())
    database.Run("REPLACE INTO last_puts VALUES (?, ?)", {origin, Signed(number)});
  if (change.has_version()) {
    database.Run("UPDATE catalog SET term = ?, number = ?",
                 {Signed(change.version().term()), Signed(change.version().number())});
  }
  database.Run("UPDATE catalog SET promise = max(promise, ?)", {Signed(change.promise())});
}

pb::CatalogChange ReadWholeCatalog(Database& database) {
  pb::CatalogChange whole;
  whole.set_is_whole(true);
  for (pb::StoredFile& file : database.Select<pb::StoredFile>("SELECT record FROM files"))
    *whole.add_added_files() = std::move(file);
  for (pb::WorkerInfo& worker : database.Select<pb::WorkerInfo>("SELECT record FROM workers"))
    *whole.add_workers() = std::move(worker);
  for (const std::string& upload : database.Run("SELECT upload FROM open_puts"))
    whole.add_opened_puts(upload);
  const std::vector<std::string> cells = database.Run("SELECT origin, number FROM last_puts");
  for (size_t i = 0; i < cells.size(); i += 2)
    (*whole.mutable_last_puts())[cells[i]] = std::stoull(cells[i + 1]);
  whole.mutable_version()->set_term(database.Number("SELECT term FROM catalog"));
  whole.mutable_version()->set_number(database.Number("SELECT number FROM catalog"));
  whole.set_promise(database.Number("SELECT promise FROM catalog"));
  return whole;
}

}  // namespace logmill
