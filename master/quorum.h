// How many workers it takes to change the catalog, and to take it over. Any set that can do the one
// shares a worker with any set that can do the other, so a new master learns every change.
#pragma once

#include <functional>

#include "master/catalog.h"

namespace logmill {

using WorkerTest = std::function<bool(const pb::WorkerInfo&)>;

// Half of the voters, rounded up. So one of two workers, or two of three, keep the store writable.
bool CanWrite(const Catalog& catalog, const WorkerTest& agrees);

// More than half of the voters, or else all but those that are gone for good.
bool CanTakeOver(const Catalog& catalog, const WorkerTest& agrees, const WorkerTest& is_gone);

size_t CountVoters(const Catalog& catalog);

}  // namespace logmill
