#pragma once

#include <span>

#include "client/output/table.h"
#include "common/bytes.h"
#include "proto/plan.pb.h"

namespace logmill {

struct Style {
  enum class Kind { kTable, kTsv, kCsv, kJson };

  Kind kind;
  std::string separator;
  bool on_terminal;  // Then no control character from a log may get through.
};

// By --as and --separator, or else by where the rows go. Throws a usage error.
Style ChooseStyle(const pb::JobOptions& options, bool on_terminal);

// Writes rows as TSV, CSV or JSON lines. Any thread may call it.
class RowPrinter {
 public:
  RowPrinter(std::vector<Heading> headings, Style style);

  [[nodiscard]] std::string Header() const;
  void Append(std::span<const Text> cells, ByteBuffer& out) const;

 private:
  void AppendTsv(std::span<const Text> cells, ByteBuffer& out) const;
  void AppendCsv(std::span<const Text> cells, ByteBuffer& out) const;
  void AppendJson(std::span<const Text> cells, ByteBuffer& out) const;

  std::vector<Heading> headings_;
  Style style_;
  std::vector<std::string> json_keys_;
};

// For a few rows, in any style, to standard output.
void PrintRows(const std::vector<Heading>& headings,
               const std::vector<std::vector<std::string>>& rows, const Style& style);

}  // namespace logmill
