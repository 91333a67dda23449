#include "master/catalog.h"

#include <algorithm>

#include "common/error.h"

namespace logmill {
namespace {

[[noreturn]] void FailAsForgotten() {
  Fail(Failure::kBadInput,
       "the master no longer has this upload: it was restarted, or heard nothing for a minute; run "
       "the job again");
}

}  // namespace

void Catalog::Open(const std::string& upload, Instant now) {
  if (!IsPinned(upload)) uploads_[upload].expires = now + kUploadLease;
}

void Catalog::Pin(const std::string& upload) { Get(upload).expires.reset(); }

bool Catalog::IsPinned(const std::string& upload) const {
  return Has(upload) && !uploads_.at(upload).expires;
}

const std::string& Catalog::Place(const std::string& upload, uint32_t block,
                                  const std::vector<std::string>& workers) {
  std::string& home = Get(upload).homes[block];
  if (std::ranges::count(workers, home) == 0) home = workers.at(placed_++ % workers.size());
  return home;
}

std::vector<std::string> Catalog::HomesOf(const std::string& upload, uint32_t block) {
  const std::map<uint32_t, std::string>& homes = Get(upload).homes;
  if (!homes.contains(block)) FailAsForgotten();
  return {homes.at(block)};
}

std::vector<std::string> Catalog::Expired(Instant now) const {
  std::vector<std::string> expired;
  for (const auto& [id, upload] : uploads_) {
    if (upload.expires && *upload.expires <= now) expired.push_back(id);
  }
  return expired;
}

Catalog::Upload& Catalog::Get(const std::string& upload) {
  if (!Has(upload)) FailAsForgotten();
  return uploads_.at(upload);
}

}  // namespace logmill
