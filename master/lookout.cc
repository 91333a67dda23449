#include "master/lookout.h"

#include "common/thread_pool.h"
#include "proto/worker.grpc.pb.h"

namespace logmill {

Lookout::Lookout(Master& master, const Credentials& credentials)
    : master_(master), channels_(credentials), thread_([this](const std::stop_token& stop) {
        do {
          for (const pb::WorkerInfo& worker : master_.MissedWorkers()) Ask(worker, stop);
        } while (Pause(std::chrono::milliseconds(500), stop));
      }) {}

void Lookout::Ask(const pb::WorkerInfo& worker, const std::stop_token& stop) {
  Call call(std::chrono::seconds(1), stop);
  pb::Allegiance allegiance;
  pb::Worker::Stub stub(channels_.To(Role::kWorker, worker.address()));
  if (stub.GetAllegiance(&call, {}, &allegiance).ok())
    master_.NoteAllegiance(worker.name(), allegiance);
}

}  // namespace logmill
