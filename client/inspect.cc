#include <fmt/format.h>

#include <set>

#include "client/commands.h"
#include "client/input_checks.h"
#include "client/local_plan.h"
#include "client/output/table.h"
#include "client/output/terminal.h"
#include "client/remote_inputs.h"
#include "common/text.h"
#include "engine/format/batch_reader.h"
#include "engine/format/detect/hints.h"
#include "engine/format/producers/producer.h"
#include "engine/job/line_ledger.h"
#include "engine/job/tally.h"

namespace logmill {
namespace {

constexpr uint64_t kLinesInspected = 100'000;
constexpr size_t kValuesShown = 3;
constexpr size_t kFieldsShown = 1000;

struct Findings {
  Names fields;
  std::vector<Names> values;  // The first few that differ, for each field.
  pb::Tally tally;
  std::string first_lines;
  bool whole = true;
};

void NoteValues(const Batch& batch, std::vector<Names>& values) {
  for (size_t field = 0; field < values.size(); ++field) {
    for (const uint32_t row : batch.rows) {
      if (values[field].size() == kValuesShown) break;
      if (!IsMissing(batch.columns[field][row])) AddName(values[field], batch.columns[field][row]);
    }
  }
}

Findings StartFindings(Names fields) {
  fields.resize(std::min(fields.size(), kFieldsShown));
  const size_t count = fields.size();
  return {std::move(fields), std::vector<Names>(count), {}, "", true};
}

Findings Examine(const pb::ProbedFile& file, const std::unique_ptr<Source>& source,
                 const Proxies& proxies) {
  Findings findings = StartFindings({file.sampled_fields().begin(), file.sampled_fields().end()});
  ForEachPiece(*source, [&](const Piece& piece) {
    findings.whole = TotalOf(findings.tally).lines() < kLinesInspected;
    if (!findings.whole) return false;
    if (piece.index == 0) findings.first_lines = piece.text;
    BatchReader reader(*piece.format, findings.fields, proxies);
    LineLedger ledger(0, piece.text.size(), true);
    for (Text text = piece.text; const Batch* batch = reader.Next(text);) {
      ledger.Open(*batch);
      NoteValues(*batch, findings.values);
      ledger.Close(batch->rows.size(), batch->rows.size());
    }
    AppendTally(ledger.tally(), findings.tally);
    return true;
  });
  return findings;
}

std::string FormatText(const pb::ProbedFile& file) {
  const pb::Format& format = file.format();
  std::string text = file.recognised() || format.parser() != pb::Format::TEMPLATE
                         ? format.name()
                         : "not recognised";
  if (format.parser() == pb::Format::CSV || format.name() == "delimited") {
    text += fmt::format(", separated by '{}'{}",
                        ReplaceAll(Printable(format.delimiter()), "\\x09", "\\t"),
                        format.header().empty() ? "" : ", with a header");
  }
  const bool has_producer = format.parser() == pb::Format::JSON || format.directives();
  if (has_producer && format.producer() != kOwnNames && format.producer() != format.name())
    text += ", from " + format.producer();
  Names wrappers;
  for (const Wrapper wrapper : WrappersOf(format)) wrappers.emplace_back(WrapperName(wrapper));
  if (!wrappers.empty()) text += fmt::format(", with {}", fmt::join(wrappers, ", then "));
  if (!file.wrappings().empty()) text += fmt::format(" (in {})", fmt::join(file.wrappings(), ", "));
  return text;
}

// What a job would ask for, and how to name the fields that have no name.
std::string Advice(const pb::ProbedFile& file) {
  std::string advice;
  for (const pb::Format::Doubt& doubt : file.format().doubts())
    advice += fmt::format("  {}: {}\n", doubt.field(),
                          ReplaceAll(PrintableLines(doubt.message()), "\n", "\n  "));
  if (!file.format().unclear_header().empty())
    advice +=
        "  its first row could be names or a record; say which with --header or --no-header\n";
  if (file.format().parser() == pb::Format::TEMPLATE && IndexOf(file.sampled_fields(), "extra1")) {
    advice +=
        "  extra1 and those after it are no part of the format; use them as they are, name one as "
        "in\n"
        "    --field duration=extra1:ms, or give the server's own format with --format @FILE\n";
  }
  return advice;
}

std::string FieldTable(const Findings& findings) {
  std::vector<std::vector<std::string>> rows;
  for (size_t i = 0; i < findings.fields.size(); ++i) {
    Names shown;
    for (const std::string& value : findings.values[i]) shown.push_back(Excerpt(value, 44));
    rows.push_back(
        {findings.fields[i], shown.empty() ? "-" : fmt::format("{}", fmt::join(shown, "  |  "))});
  }
  return "\n" +
         Table({{"field", false}, {"sample values", false}}, rows, TerminalWidth().value_or(160));
}

// Shows the columns that lines in no known format seem to have.
std::string GuessedColumns(Text lines, Text typical) {
  pb::Format format;
  format.set_parser(pb::Format::DELIMITED);
  format.set_delimiter(std::string(LikelyDelimiter(typical)));
  if (format.delimiter().empty()) return "";
  const ByteBuffer padded(lines);
  Findings findings = StartFindings(RecordReader(format).List(padded.text()));
  BatchReader reader(format, findings.fields);
  for (Text text = padded.text(); const Batch* batch = reader.Next(text);)
    NoteValues(*batch, findings.values);
  return FieldTable(findings);
}

using Opener = std::function<std::unique_ptr<Source>()>;

// Without `open`, there is only what the probe found.
std::string Report(const pb::ProbedFile& file, const Opener& open, const Proxies& proxies,
                   bool with_fields) {
  std::string report = ShownName(file) + "\n";
  if (file.is_empty()) return report + "  empty\n";
  if (file.is_error_log())
    return report + "  an error log; it is left out when it lies among other logs\n";
  if (!open) {
    return report +
           fmt::format("  format: {}\n  fields: {}\n", FormatText(file),
                       Printable(fmt::format("{}", fmt::join(file.sampled_fields(), ", ")))) +
           Advice(file);
  }
  const Findings findings = Examine(file, open(), proxies);
  const pb::FileTally& tally = findings.tally.files(0);
  report += fmt::format("  format: {}\n  {}{}: {} read, {} rejected, {} skipped\n",
                        FormatText(file), findings.whole ? "" : "the first ",
                        Plural(tally.lines(), "line"), WithCommas(tally.counted()),
                        WithCommas(tally.rejected()), WithCommas(tally.skipped()));
  for (const pb::BadLine& bad : tally.rejects()) {
    report += fmt::format("  line {}: {}\n    {}\n", bad.line(), Printable(bad.reason()),
                          Excerpt(bad.text()));
  }
  if (tally.rejected() > tally.counted()) {
    const std::string& typical = tally.rejects().rbegin()->text();
    return report + fmt::format("  {}\n{}", FormatHint(typical),
                                GuessedColumns(findings.first_lines, typical));
  }
  return with_fields ? report + Advice(file) + FieldTable(findings) : report;
}

}  // namespace

int Inspect(const Command& command, Cluster& cluster) {
  ThreadPool pool(command.threads);
  const FormatDetector detector(command.options);
  const Proxies proxies(command.options);
  // Rotated logs would repeat one table many times.
  std::set<std::string> described;
  bool first = true;
  const auto show = [&](const pb::ProbedFile& file, const Opener& open) {
    const bool is_new =
        !file.is_empty() &&
        described.insert(fmt::format("{}", fmt::join(file.sampled_fields(), " "))).second;
    StandardOutput().Write((std::exchange(first, false) ? "" : "\n") +
                           Report(file, open, proxies, is_new));
  };

  const Lister list = [&] { return ExpandInputs(command.options); };
  for (const std::unique_ptr<InputFile>& file :
       TakeSnapshot({list, OpenInput, detector}, ListPatiently(list), pool)) {
    const pb::ProbedFile probed = file->probed().Whole();
    show(probed, [&] { return file->Open(probed.extents(0)); });
  }
  ProbeTable table;
  for (const SharedProbe& stored : ProbeStore(detector, cluster, table, pool)) {
    const pb::ProbedFile file = stored.Whole();
    const auto bytes = [&] {
      return cluster.Read(FindInStore(file.path(), cluster).at(0).files.at(0));
    };
    show(file, [&] { return OpenFromStart(bytes, file.extents(0), kDefaultPieceSize); });
  }
  for (const pb::ProbedFile& file : ProbeWorkers(command.options, cluster)) show(file, nullptr);
  return 0;
}

}  // namespace logmill
