#include "client/output/result_writer.h"

#include "client/output/row_printer.h"
#include "client/output/terminal.h"
#include "engine/expr/query.h"
#include "engine/rows/row_codec.h"
#include "engine/rows/top_rows.h"

namespace logmill {
namespace {

constexpr uint64_t kRowsOnTerminal = 20;
// Rows are held to be aligned, so more than this start a new table.
constexpr size_t kRowsPerTable = 20'000;
constexpr size_t kBytesPerTable = 6 << 20;

// Calls `visit(cells)` for each row until it returns false, and returns whether it never did.
template <typename Visit>
bool ForEachRow(std::span<const Text> rows, const RowCodec& codec, Visit visit) {
  Arena arena;
  std::vector<Text> cells(codec.columns());
  return std::ranges::all_of(rows, [&](Text row) {
    arena.Clear();
    codec.Decode(row, cells.data(), arena);
    return visit(std::span<const Text>(cells));
  });
}

void VisitResult(const pb::Job& job, std::vector<Run> runs, ThreadPool& pool,
                 const RowVisitor& visit) {
  const RowCodec codec(job.layout());
  MergeShownRows(
      job, std::move(runs),
      [&](std::span<const Text> rows) { return ForEachRow(rows, codec, visit); }, pool);
}

// Returns how many rows it showed.
uint64_t WriteTable(const pb::Job& job, const std::vector<Heading>& headings, std::vector<Run> runs,
                    uint64_t most, File& to, bool on_terminal, ThreadPool& pool) {
  std::vector<std::vector<std::string>> rows;
  uint64_t shown = 0;
  size_t widest = 0;  // Every row is padded to it.
  const auto flush = [&] {
    to.Write(on_terminal
                 ? Table(headings, std::exchange(rows, {}), TerminalWidth(), Query(job).key_count())
                 : Table(headings, std::exchange(rows, {}), std::nullopt));
  };
  VisitResult(job, std::move(runs), pool, [&](std::span<const Text> cells) {
    size_t width = 0;
    for (const Text cell : cells) width += cell.size() + sizeof(std::string);
    widest = std::max(widest, width);
    if (rows.size() == kRowsPerTable || (!rows.empty() && rows.size() * widest > kBytesPerTable)) {
      flush();
      widest = width;
    }
    rows.emplace_back(cells.begin(), cells.end());
    return ++shown < most;
  });
  flush();
  return shown;
}

}  // namespace

bool Result::is_whole() const {
  const uint64_t kept = job().has_leaders_kept() ? job().leaders_kept() : RowsShown(job());
  return job().options().has_top() || rows() <= kept;
}

void Result::Visit(const RowVisitor& visit) const {
  VisitResult(job(), outcome_.rows(index_), pool_, visit);
}

void Result::VisitEncoded(const std::function<bool(Text row)>& visit) const {
  MergeShownRows(
      job(), outcome_.rows(index_),
      [&](std::span<const Text> rows) { return std::ranges::all_of(rows, visit); }, pool_);
}

std::optional<uint64_t> WriteResult(const pb::Job& job, std::vector<Run> runs, File& to,
                                    bool on_terminal, ThreadPool& pool) {
  const pb::JobOptions& options = job.options();
  const Style style = ChooseStyle(options, on_terminal);
  std::vector<Heading> headings;
  for (const auto& column : job.layout().columns())
    headings.push_back({column.name(), column.type() == pb::RowLayout::NUMBER});

  if (style.kind == Style::Kind::kTable) {
    const bool glimpse = options.as().empty() && !options.has_top();
    const uint64_t shown =
        WriteTable(job, headings, std::move(runs), glimpse ? kRowsOnTerminal : UINT64_MAX, to,
                   on_terminal, pool);
    return glimpse ? std::optional(shown) : std::nullopt;
  }

  const RowPrinter printer(headings, style);
  to.Write(printer.Header());
  if (RowsShown(job) != UINT64_MAX) {
    ByteBuffer out;
    VisitResult(job, std::move(runs), pool, [&](std::span<const Text> cells) {
      printer.Append(cells, out);
      if (out.size() > (256 << 10)) to.Write(std::exchange(out, {}).text());
      return true;
    });
    to.Write(out.text());
    return std::nullopt;
  }
  const RowCodec codec(job.layout());
  const auto render = [&](std::span<const Text> rows, ByteBuffer& out) {
    ForEachRow(rows, codec, [&](std::span<const Text> cells) {
      printer.Append(cells, out);
      return true;
    });
  };
  const auto write = [&](std::span<const Text> /*rows*/, Text rendered) {
    to.Write(rendered);
    return true;
  };
  MergeRuns(std::move(runs), {render, write}, pool);
  return std::nullopt;
}

}  // namespace logmill
