#pragma once

#include <memory>

#include "client/command.h"
#include "client/outcome.h"
#include "proto/master.pb.h"

namespace logmill {

// The master by --master, then LOGMILL_MASTER, then, if the command cannot do without one, the
// configuration file. Empty if there is none and none is needed.
std::string FindMaster(const Command& command, bool needed);

// The client's side of a cluster. A master that cannot be reached is tried for 3 seconds, or once
// it has answered, for 5 minutes. Any thread may call it. proto/master.proto says what the calls
// mean.
class Cluster {
 public:
  Cluster(const std::string& master, const std::string& tls_folder);
  ~Cluster();

  pb::UploadTerms OpenUpload(const std::string& upload);
  void AbandonUpload(const std::string& upload);  // Tries once, and never throws.

  // Sends the chunks to the worker that the master chooses.
  void WriteBlock(const std::string& upload, uint32_t block, const std::vector<ByteBuffer>& chunks);

  void Submit(const pb::SubmitRequest& request);
  pb::Status Cancel(const std::string& id);
  pb::Status Status(const std::string& id);

  // Calls `show` with each new status, and returns the last.
  pb::Status Follow(const std::string& id, const std::function<void(const pb::Status&)>& show);

  // The submission must have ended. The outcome reads through this object.
  Outcome OutcomeOf(const std::string& id);

  std::vector<pb::Status> Submissions();
  pb::WorkerList Workers();

 private:
  class Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace logmill
