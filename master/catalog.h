#pragma once

#include <map>
#include <string>
#include <vector>

#include "master/events.h"

namespace logmill {

inline constexpr Instant kUploadLease = std::chrono::seconds(60);

// Which workers hold the blocks of each file. So far every file is a submission's upload, which
// lasts as long as its client renews it, and then as long as the submission runs.
class Catalog {
 public:
  void Open(const std::string& upload, Instant now);
  void Pin(const std::string& upload);
  void Remove(const std::string& upload) { uploads_.erase(upload); }

  // Deals blocks to `workers` in turn. Asked again, it gives the same worker while that is alive.
  const std::string& Place(const std::string& upload, uint32_t block,
                           const std::vector<std::string>& workers);

  [[nodiscard]] bool Has(const std::string& upload) const { return uploads_.contains(upload); }
  [[nodiscard]] bool IsPinned(const std::string& upload) const;
  [[nodiscard]] std::vector<std::string> HomesOf(const std::string& upload, uint32_t block);
  [[nodiscard]] std::vector<std::string> Expired(Instant now) const;

 private:
  struct Upload {
    std::map<uint32_t, std::string> homes;
    std::optional<Instant> expires;
  };
  Upload& Get(const std::string& upload);

  std::map<std::string, Upload> uploads_;
  size_t placed_ = 0;
};

}  // namespace logmill
