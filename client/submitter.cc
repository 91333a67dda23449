#include "client/submitter.h"

#include <openssl/hmac.h>
#include <unistd.h>

#include <array>

#include "client/job_file.h"
#include "common/ids.h"
#include "common/program.h"
#include "common/store_path.h"
#include "common/text.h"

namespace logmill {
namespace {

Path SecretFile() { return ConfigFolder() / "submitter-secret"; }

// Those in the store too.
void ChangeOutputPaths(pb::Plan& plan, const std::function<Path(const Path&)>& change) {
  const auto change_all = [&](pb::JobOptions& options) {
    for (std::string* path : OutputPathsOf(options)) *path = change(*path);
  };
  for (pb::Job& job : *plan.mutable_jobs()) change_all(*job.mutable_options());
  if (plan.presentation().has_report()) change_all(*plan.mutable_presentation()->mutable_report());
}

std::vector<std::string> OutputPaths(pb::Plan& plan) {
  std::vector<std::string> paths;
  ChangeOutputPaths(plan, [&](const Path& path) { return paths.emplace_back(path); });
  return paths;
}

// Of two clients that make it at once, the first wins.
void EnsureSecret() {
  if (std::filesystem::exists(SecretFile())) return;
  MakeFolders(ConfigFolder());
  const Draft draft(SecretFile());
  WriteFile(draft.path(), RandomId() + RandomId(), 0600);
  std::ignore = link(draft.path().c_str(), SecretFile().c_str());
}

// Empty if there is no secret.
std::string SignatureOf(const std::string& submission, const std::vector<std::string>& paths) {
  if (access(SecretFile().c_str(), R_OK) != 0) return "";
  const std::string secret = ReadFile(SecretFile());
  std::string message = submission;
  for (const std::string& path : paths) message.append(1, '\0').append(path);
  std::array<unsigned char, EVP_MAX_MD_SIZE> signature{};
  unsigned size = 0;
  HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
       reinterpret_cast<const unsigned char*>(message.data()), message.size(), signature.data(),
       &size);
  return {reinterpret_cast<const char*>(signature.data()), size};
}

}  // namespace

void SignOutputPaths(const std::string& submission, pb::Plan& plan) {
  ChangeOutputPaths(plan, [](const Path& path) {
    return IsRemote(path.native()) ? path : std::filesystem::absolute(path);
  });
  const std::vector<std::string> paths = OutputPaths(plan);
  if (paths.empty()) return;
  try {
    EnsureSecret();
  } catch (const std::exception&) {  // Without a home, `logmill result` must be told the paths.
  }
  plan.mutable_presentation()->set_paths_signature(SignatureOf(submission, paths));
}

std::vector<std::string> DropForeignOutputPaths(const std::string& submission, pb::Plan& plan) {
  std::vector<std::string> paths = OutputPaths(plan);
  const std::string signature = SignatureOf(submission, paths);
  if (paths.empty() || (!signature.empty() && signature == plan.presentation().paths_signature()))
    return {};
  DropOutputPaths(plan);
  return paths;
}

void DropOutputPaths(pb::Plan& plan) {
  const auto redirect = [&](pb::JobOptions& options, bool prints) {
    if (prints && !options.output().empty()) options.set_output(kStandardOutput);
  };
  // The second job of `hits` goes to a folder, but is never printed along with the first.
  for (pb::Job& job : *plan.mutable_jobs())
    redirect(*job.mutable_options(),
             plan.presentation().from_job_file() || job.options().from().empty());
  if (plan.presentation().has_report())
    redirect(*plan.mutable_presentation()->mutable_report(), true);
  ChangeOutputPaths(plan, [](const Path& /*path*/) { return Path(); });
  for (pb::Job& job : *plan.mutable_jobs()) {
    if (job.options().plot().empty()) job.mutable_options()->clear_chart();
  }
}

}  // namespace logmill
