// The catalog in a database: the master's own, or a worker's copy. See docs/storage.md.
#pragma once

#include "proto/store.pb.h"
#include "store/database.h"

namespace logmill {

// Both run inside a transaction. Tables that exist already are left as they are.
void CreateCatalogTables(Database& database);
void WriteCatalogChange(const pb::CatalogChange& change, Database& database);

pb::CatalogChange ReadWholeCatalog(Database& database);

}  // namespace logmill
