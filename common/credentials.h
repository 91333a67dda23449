// --tls folders: ca.pem, cert.pem and key.pem.
#pragma once

#include "common/certificates.h"
#include "common/file.h"

namespace logmill {

enum class Role { kMaster, kWorker, kClient };

// The name in the certificates of a role. Peers are checked against this and not against their
// address, so credentials keep working when a host has several addresses or gets a new one.
std::string RoleName(Role role);

// An empty `folder` is the default one.
Credentials LoadCredentials(const Path& folder);

bool HasDefaultCredentials();

// Gives one user on one machine every role, unless the default folder is in use already.
void EnsureDefaultCredentials();

// Makes `folder`, with master/, workers/HOST/, client/ and authority/ inside.
void MakeClusterCredentials(const Path& folder, const std::string& master,
                            const std::vector<std::string>& workers);

}  // namespace logmill
