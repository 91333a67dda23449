#include <map>

#include "client/commands.h"
#include "client/interrupt.h"
#include "common/program.h"

namespace logmill {
namespace {

int Dispatch(int argc, char** argv) {
  const std::optional<Command> command = ReadCommandLine(argc, argv);
  if (!command) return 0;
  CatchInterrupts();
  const std::map<Text, int (*)(const Command&)> others = {
      {"inspect", Inspect},   {"jobs", ListJobs},     {"workers", ListWorkers},
      {"status", ShowStatus}, {"result", GiveResult}, {"cancel", CancelSubmission},
      {"certs", MakeCerts}};
  const auto other = others.find(command->name);
  return other == others.end() ? Analyse(*command) : other->second(*command);
}

}  // namespace
}  // namespace logmill

int main(int argc, char** argv) {
  return logmill::RunProgram("logmill", [&] { return logmill::Dispatch(argc, argv); });
}
