#include "client/submitter.h"

#include <openssl/hmac.h>
#include <unistd.h>

#include <array>

#include "client/job_file.h"
#include "common/ids.h"
#include "common/program.h"
#include "common/text.h"
#include "engine/format/parser.h"

namespace logmill {
namespace {

Path SecretFile() { return ConfigFolder() / "submitter-secret"; }

void ChangeOutputPaths(pb::Plan& plan, const std::function<Path(const Path&)>& change) {
  for (pb::Job& job : *plan.mutable_jobs()) ChangePaths(*job.mutable_options(), false, change);
  if (plan.presentation().has_report())
    ChangePaths(*plan.mutable_presentation()->mutable_report(), false, change);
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
  ChangeOutputPaths(plan, [](const Path& path) { return std::filesystem::absolute(path); });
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
  const auto redirect = [&](pb::JobOptions& options, bool prints) {
    if (prints && IndexOf(paths, options.output())) options.set_output(kStandardOutput);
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
  return paths;
}

}  // namespace logmill
