#include "common/credentials.h"

#include <map>

#include "common/program.h"
#include "common/text.h"

namespace logmill {
namespace {

namespace fs = std::filesystem;

Path DefaultFolder() { return ConfigFolder() / "tls"; }

bool IsInUse(const Path& folder) { return fs::exists(folder) && !fs::is_empty(folder); }

void EnsurePrivateFolder(const Path& folder) {
  MakeFolders(folder.parent_path());
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)
    FailWithErrno(Failure::kSystem, Printable(folder.native()));
}

// All three are written before any replaces an older one.
void Save(const Credentials& credentials, const Path& folder) {
  EnsurePrivateFolder(folder);
  std::array drafts = {Draft(folder / "ca.pem"), Draft(folder / "cert.pem"),
                       Draft(folder / "key.pem")};
  WriteFile(drafts[0].path(), credentials.authority, 0600);
  WriteFile(drafts[1].path(), credentials.certificate, 0600);
  WriteFile(drafts[2].path(), credentials.key, 0600);
  for (Draft& draft : drafts) draft.Publish();
}

std::string DefectInRole(const std::string& certificate, Role role, const std::string& authority) {
  std::string defect = DefectOf(certificate, authority);
  if (!defect.empty() || IsGoodFor(certificate, RoleName(role))) return defect;
  return fmt::format("is not a {}'s", RoleText(role));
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

struct Holder {
  std::string name;
  Role role;
};

// By their folders: those that have credentials already, and those that are asked for.
std::map<Path, Holder> HoldersOf(const Path& folder, const CredentialsRequest& request) {
  std::map<Path, Holder> holders = {{folder / "client", {"client", Role::kClient}}};
  std::string master = request.master;
  if (fs::exists(folder / "master")) {
    const std::string known = HolderOf(LoadCredentials(folder / "master").certificate);
    if (master.empty()) master = known;
    if (master != known && !request.renew && !request.replace) {
      Fail(Failure::kBadInput, "{}: exists already, for the cluster of {}",
           Printable(folder.native()), Printable(known));
    }
  }
  if (master.empty()) Fail(Failure::kUsage, "--master is required\n  see: logmill certs --help");
  holders[folder / "master"] = {CheckedHost(master), Role::kMaster};
  std::error_code none_yet;
  for (const fs::directory_entry& worker : fs::directory_iterator(folder / "workers", none_yet)) {
    if (worker.is_directory()) holders[worker.path()] = {worker.path().filename(), Role::kWorker};
  }
  for (const std::string& worker : request.workers)
    holders[folder / "workers" / CheckedHost(worker)] = {worker, Role::kWorker};
  return holders;
}

}  // namespace

Text RoleText(Role role) {
  if (role == Role::kMaster) return "master";
  return role == Role::kWorker ? "worker" : "client";
}

std::string RoleName(Role role) { return fmt::format("{}.logmill.invalid", RoleText(role)); }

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

Credentials LoadCheckedCredentials(const Path& folder, Role role) {
  Credentials credentials = LoadCredentials(folder);
  WithContext(Printable((folder.empty() ? DefaultFolder() : folder).native()), [&] {
    const std::string defect = DefectInRole(credentials.certificate, role, credentials.authority);
    if (!defect.empty()) Fail(Failure::kBadInput, "the certificate {}", defect);
  });
  return credentials;
}

std::string DiagnoseConnection(const std::string& address, Role role, const Credentials& own) {
  std::string defect = DefectOf(own.certificate, own.authority);
  if (!defect.empty()) return "our certificate " + defect;
  const Handshake handshake = TryHandshake(address, own);
  if (handshake.certificate.empty()) return "";
  defect = DefectInRole(handshake.certificate, role, own.authority);
  if (!defect.empty()) return "its certificate " + defect;
  return handshake.accepted
             ? ""
             : "it refuses our certificate, which is valid by this machine's clock\n  compare the "
               "two machines' clocks; after --renew, give it its new credentials and restart it";
}

void EnsureDefaultCredentials() {
  if (HasDefaultCredentials()) return;
  Draft draft(DefaultFolder());
  Save(Authority(kDefaultDaysValid)
           .Issue("local",
                  {RoleName(Role::kMaster), RoleName(Role::kWorker), RoleName(Role::kClient)}),
       draft.path());
  try {
    draft.Publish();
  } catch (const Error&) {
    if (!HasDefaultCredentials()) throw;  // Otherwise another master was quicker.
  }
}

std::vector<Path> MakeClusterCredentials(const Path& folder, const CredentialsRequest& request) {
  const bool is_new = !IsInUse(folder);
  if (!is_new && !fs::exists(folder / "authority")) {
    Fail(Failure::kBadInput, "{}: exists already, and has no authority/ to sign with",
         Printable(folder.native()));
  }
  const std::map<Path, Holder> holders = HoldersOf(folder, request);
  const Authority authority = is_new || request.replace
                                  ? Authority(request.days)
                                  : Authority(LoadCredentials(folder / "authority"), request.days);
  const bool all = is_new || request.renew || request.replace;
  EnsurePrivateFolder(folder.has_filename() ? folder : folder.parent_path());
  if (all) Save(authority.Own(), folder / "authority");
  std::vector<Path> written;
  for (const auto& [own, holder] : holders) {
    if (all || !fs::exists(own / "key.pem"))
      Save(authority.Issue(holder.name, {RoleName(holder.role)}), written.emplace_back(own));
  }
  return written;
}

}  // namespace logmill
