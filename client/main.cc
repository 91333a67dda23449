#include "client/main.h"

#include <cstdlib>
#include <map>

#include "client/commands.h"
#include "client/config.h"
#include "client/interrupt.h"
#include "common/program.h"
#include "engine/format/vector_scan.h"

namespace logmill {

int RunClient(int argc, char** argv) {
  std::optional<Command> command = ReadCommandLine(argc, argv);
  if (!command) return 0;
  UserConfig();  // A mistake in it must not go unnoticed, even where it is not needed.
  ResolveReading(command->options);
  CatchInterrupts();
  if (!Environment("LOGMILL_NO_AVX512").empty()) DoWithoutAvx512();
  const std::string temporary = Environment("TMPDIR");
  command->threads = ThreadsWithin(command->memory, command->threads);
  SetMemoryOptions(
      {command->memory, command->threads, temporary.empty() ? "/var/tmp" : temporary, 0});
  Cluster cluster(command->master, command->tls);
  const std::map<Text, int (*)(const Command&, Cluster&)> others = {{"inspect", Inspect},
                                                                    {"put", PutFiles},
                                                                    {"ls", ListStore},
                                                                    {"cat", CatFiles},
                                                                    {"get", GetFiles},
                                                                    {"rm", RemoveFiles},
                                                                    {"jobs", ListJobs},
                                                                    {"workers", ListWorkers},
                                                                    {"status", ShowStatus},
                                                                    {"result", GiveResult},
                                                                    {"cancel", CancelSubmission},
                                                                    {"ui", ServeUi},
                                                                    {"map", MapLines},
                                                                    {"reduce", ReduceLines},
                                                                    {"certs", MakeCerts}};
  const auto other = others.find(command->name);
  const int status = (other == others.end() ? Analyse : other->second)(*command, cluster);
  // All is written. Taking gRPC and OpenSSL apart would only keep the user waiting.
  std::quick_exit(status);
}

}  // namespace logmill
