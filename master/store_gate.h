#pragma once

#include "master/file_store.h"
#include "master/strand.h"

namespace logmill {

// Lets clients' requests at the store only when the answer can be trusted, and otherwise says why
// not. Any thread but the strand may call Read and Change.
class StoreGate {
 public:
  // The strand's topic for all news of the catalog.
  static constexpr const char* kTopic = "\ncatalog";

  StoreGate(Strand& strand, CatalogLeader& leader, const Roster& roster);

  // Runs `work` on the strand, once the master is sure of its catalog.
  void Read(const std::function<void()>& work);

  // Runs `work` on the strand, and returns when the workers have stored what it changed.
  void Change(const std::function<void()>& work);

  // On the strand: a worker of this master was found to serve another.
  void NoteDefector(const std::string& worker, const std::string& master, bool has_led);
  // On the strand: which master that is, and what to do. Empty if there is none.
  [[nodiscard]] std::string RivalMaster() const;

 private:
  void AwaitEarlierWorkers() const;
  [[nodiscard]] std::string WhyNotWritable() const;
  [[noreturn]] void Refuse() const;

  Strand& strand_;
  CatalogLeader& leader_;
  const Roster& roster_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  const bool started_blank_;
  std::pair<std::string, std::string> defector_;
  bool was_replaced_ = false;
};

}  // namespace logmill
