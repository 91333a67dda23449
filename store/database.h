#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "common/text.h"
#include "store/ballast.h"

struct sqlite3;

namespace logmill {

// An SQLite file, with a ballast beside it for a full disk. Errors name the file. One thread uses
// it at a time.
class Database {
 public:
  using Parameter = std::variant<int64_t, Text>;
  using Parameters = std::initializer_list<Parameter>;

  explicit Database(const Path& path);

  // Runs one statement, and returns the cells of its rows, one row after another.
  std::vector<std::string> Run(const char* sql, Parameters parameters = {});

  // For a statement that gives one number.
  uint64_t Number(const char* sql, Parameters parameters = {}) {
    return static_cast<uint64_t>(std::stoll(Run(sql, parameters).at(0)));
  }

  // For a statement that gives one column of messages.
  template <typename Message>
  std::vector<Message> Select(const char* sql, Parameters parameters = {}) {
    std::vector<Message> messages;
    for (const std::string& bytes : Run(sql, parameters)) {
      if (!messages.emplace_back().ParseFromString(bytes))
        Fail(Failure::kSystem, "{}: a record is corrupt", name_);
    }
    return messages;
  }

  // Its changes outlast a power cut. Those made outside one outlast only a crash of the process.
  // If the disk is full, `work` may run more than once.
  void Transaction(const std::function<void()>& work);

  // Runs `upgrade` with the file's version, 0 for a new file, if that is not `version` yet. Throws
  // for a file of a later version.
  void BringTo(uint64_t version, const std::function<void(uint64_t found)>& upgrade);

  void RefillBallast() const { ballast_.Refill(); }

 private:
  void WithRoom(const std::function<void()>& work);
  void Check(int status);

  std::string name_;
  Ballast ballast_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  bool lacked_room_ = false;  // At the last error.
};

}  // namespace logmill
