#pragma once

#include <memory>
#include <string>
#include <vector>

namespace logmill {

// All in PEM.
struct Credentials {
  std::string authority;  // The one certificate that peers must be signed by.
  std::string certificate;
  std::string key;
};

// A cluster's own certificate authority, new with each object.
class Authority {
 public:
  Authority();
  ~Authority();

  // The certificate is good for the DNS names in `names`.
  [[nodiscard]] Credentials Issue(const std::string& holder,
                                  const std::vector<std::string>& names) const;

  [[nodiscard]] Credentials Own() const;

 private:
  struct Identity;
  std::unique_ptr<Identity> identity_;
};

}  // namespace logmill
