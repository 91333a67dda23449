#include "common/credentials.h"

#include "common/program.h"
#include "common/text.h"

namespace logmill {
namespace {

namespace fs = std::filesystem;

Path DefaultFolder() { return ConfigFolder() / "tls"; }

bool IsInUse(const Path& folder) { return fs::exists(folder) && !fs::is_empty(folder); }

void MakePrivateFolder(const Path& folder) {
  MakeFolders(folder.parent_path());
  if (mkdir(folder.c_str(), 0700) != 0) FailWithErrno(Failure::kSystem, Printable(folder.native()));
}

void Save(const Credentials& credentials, const Path& folder) {
  MakePrivateFolder(folder);
  WriteFile(folder / "ca.pem", credentials.authority, 0600);
  WriteFile(folder / "cert.pem", credentials.certificate, 0600);
  WriteFile(folder / "key.pem", credentials.key, 0600);
}

const std::string& CheckedHost(const std::string& host) {
  const auto allowed = [](char c) {
    return IsLetter(c) || IsDigit(c) || Contains(".-_:", Text(&c, 1));
  };
  if (host.empty() || host.starts_with('.') || !std::ranges::all_of(host, allowed)) {
    Fail(Failure::kUsage, "'{}' is not a host name or address", Printable(host));
  }
  return host;
}

}  // namespace

std::string RoleName(Role role) {
  if (role == Role::kMaster) return "master.logmill.invalid";
  return role == Role::kWorker ? "worker.logmill.invalid" : "client.logmill.invalid";
}

bool HasDefaultCredentials() { return IsInUse(DefaultFolder()); }

Credentials LoadCredentials(const Path& folder) {
  const Path from = folder.empty() ? DefaultFolder() : folder;
  const auto read = [&](const char* name) {
    if (!fs::exists(from / name)) {
      Fail(Failure::kBadInput,
           "{}: no credentials here ({} is missing)\n  start a master as this user, or give --tls "
           "a folder made by: logmill certs",
           Printable(from.native()), name);
    }
    std::string pem = ReadFile(from / name, Failure::kBadInput);
    if (!Contains(pem, "-----END "))
      Fail(Failure::kBadInput, "{}: not a PEM file", Printable((from / name).native()));
    return pem;
  };
  return {read("ca.pem"), read("cert.pem"), read("key.pem")};
}

void EnsureDefaultCredentials() {
  if (HasDefaultCredentials()) return;
  Draft draft(DefaultFolder());
  Save(Authority().Issue(
           "local", {RoleName(Role::kMaster), RoleName(Role::kWorker), RoleName(Role::kClient)}),
       draft.path());
  try {
    draft.Publish();
  } catch (const Error&) {
    if (!HasDefaultCredentials()) throw;  // Otherwise another master was quicker.
  }
}

void MakeClusterCredentials(const Path& folder, const std::string& master,
                            const std::vector<std::string>& workers) {
  if (IsInUse(folder)) {
    Fail(Failure::kBadInput, "{}: exists already, and credentials are never replaced",
         Printable(folder.native()));
  }
  const Authority authority;
  Draft draft(folder);
  MakePrivateFolder(draft.path());
  Save(authority.Own(), draft.path() / "authority");
  Save(authority.Issue(CheckedHost(master), {RoleName(Role::kMaster)}), draft.path() / "master");
  Save(authority.Issue("client", {RoleName(Role::kClient)}), draft.path() / "client");
  for (const std::string& worker : workers) {
    const Path own = draft.path() / "workers" / CheckedHost(worker);
    if (!fs::exists(own)) Save(authority.Issue(worker, {RoleName(Role::kWorker)}), own);
  }
  draft.Publish();
}

}  // namespace logmill
