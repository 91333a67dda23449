#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "common/file.h"

struct sqlite3;

namespace logmill {

// An SQLite file. Errors name the file. One thread uses it at a time.
class Database {
 public:
  using Parameter = std::variant<int64_t, Text>;

  explicit Database(const Path& path);

  // Runs one statement, and returns the first column of each row that it gives.
  std::vector<std::string> Run(const char* sql, std::initializer_list<Parameter> parameters = {});

  // Its changes outlast a power cut. Those made outside one outlast only a crash of the process.
  void Transaction(const std::function<void()>& work);

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  void Check(int status) const;

  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace logmill
