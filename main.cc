// The client and both daemons are one program, which goes by the name that it was started under.
// They share nearly all their code, so three programs would make the packages three times as large.
#include <openssl/crypto.h>

#include "client/main.h"
#include "common/program.h"
#include "master/main.h"
#include "worker/main.h"

int main(int argc, char** argv) {
  using logmill::RunProgram;
  // At exit, OpenSSL would free its tables while gRPC's threads may still be using them.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  const std::string name = logmill::Path(argc > 0 ? argv[0] : "").filename();
  if (name.starts_with("logmill-master"))
    return RunProgram("logmill-master", [&] { return logmill::RunMaster(argc, argv); });
  if (name.starts_with("logmill-worker"))
    return RunProgram("logmill-worker", [&] { return logmill::RunWorker(argc, argv); });
  return RunProgram("logmill", [&] { return logmill::RunClient(argc, argv); });
}
