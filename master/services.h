#pragma once

#include <memory>

#include "common/credentials.h"
#include "master/master.h"

namespace logmill {

// Serves a Master to clients and workers until it is destroyed.
class MasterServer {
 public:
  MasterServer(Master& master, const std::string& listen, const Credentials& credentials);
  ~MasterServer();

  [[nodiscard]] const std::string& address() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace logmill
