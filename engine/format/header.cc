#include "engine/format/header.h"

#include <map>
#include <span>

#include "common/error.h"
#include "common/text.h"
#include "engine/format/csv.h"
#include "engine/format/parser.h"
#include "engine/format/regex.h"
#include "engine/format/timestamp.h"

namespace logmill {
namespace {

constexpr size_t kRecordsExamined = 20;

struct Record {
  [[nodiscard]] size_t filled() const {
    return cells.size() - static_cast<size_t>(std::ranges::count(cells, ""));
  }

  Text line;
  Names cells;
};

std::vector<Record> FirstRecords(Text sample, Text delimiter, bool quoted) {
  std::vector<Record> records;
  Arena arena;
  std::vector<Text> fields;
  while (!sample.empty() && records.size() < kRecordsExamined) {
    Text line = sample.substr(0, quoted ? CsvRecordEnd(sample, delimiter) : sample.find('\n'));
    sample.remove_prefix(std::min(line.size() + 1, sample.size()));
    while (line.ends_with('\r')) line.remove_suffix(1);
    Record record{line, Split(line, delimiter)};
    if (quoted && SplitCsvRecord(line, delimiter, arena, fields)) {
      record.cells.assign(fields.begin(), fields.end());
    }
    for (std::string& cell : record.cells) cell = std::string(Trim(cell));
    if (record.filled() > 0) records.push_back(std::move(record));
  }
  return records;
}

// Where decimals have commas, spreadsheets save CSV with semicolons.
std::string CsvDelimiter(Text sample) {
  Text best = ",";
  size_t most = 0;
  for (const Text delimiter : {",", ";", "\t", "|"}) {
    std::map<size_t, size_t> records_by_width;
    for (const Record& record : FirstRecords(sample, delimiter, true)) {
      const size_t width = record.cells.size();
      if (width > 1 && ++records_by_width[width] > most) {
        most = records_by_width[width];
        best = delimiter;
      }
    }
  }
  return std::string(best);
}

// Typed by hand, a file may have a space after each delimiter, or only before what is not quoted.
void NoticeSpaces(Text sample, pb::Format& format) {
  const std::string delimiter = format.delimiter();
  const std::string spaced = delimiter + " ";
  if (!Contains(sample, spaced)) return;
  const std::vector<Record> records = FirstRecords(sample, delimiter, true);
  // Q stands for a quoted value, D for the delimiter, and U for a value that has no quote in front.
  const auto all_go_on_with = [&](Text field) {
    std::string pattern = fmt::format("^(Q|[^D]*)([D]{})*$", field);
    pattern = ReplaceAll(ReplaceAll(pattern, "Q", R"(("[^"]*")+)"), "U", R"(([^"D][^D]*)?)");
    const Regex regex(ReplaceAll(pattern, "D", delimiter));
    return std::ranges::all_of(records, [&](const Record& r) { return regex.Matches(r.line); });
  };
  const auto is_unspaced = [&](const Record& record) {
    return record.filled() > 1 && !Contains(record.line, spaced) && !Contains(record.line, "\"");
  };
  if (std::ranges::any_of(records, is_unspaced) || all_go_on_with("(Q)?")) return;
  if (all_go_on_with(" (Q|[^D]*)")) {
    format.set_delimiter(spaced);
  } else if (all_go_on_with("(Q| U)?")) {
    format.set_padded(true);
  } else if (all_go_on_with("( ?Q| U)?")) {
    Fail(Failure::kBadInput,
         "a space follows some of its delimiters, even before a quote, but not all\n  say which "
         "separates the values: --delimiter '{0}' or --delimiter '{0} '",
         Printable(delimiter));
  }
}

// A line with one cell, where most have several, is a title. With its delimiters, as spreadsheets
// save it, it could be a record too, unless a header follows.
size_t CountTitles(const std::vector<Record>& records, bool with_delimiters) {
  const auto lone = [&](const Record& record) {
    return (with_delimiters ? record.filled() : record.cells.size()) == 1;
  };
  const auto titles =
      static_cast<size_t>(std::ranges::find_if_not(records, lone) - records.begin());
  return 2 * titles <= records.size() ? titles : 0;
}

bool IsHeader(std::span<const Record> records, const pb::JobOptions& options,
              const Names& fields_in_use) {
  const Names& names = records[0].cells;
  const auto is_column_number = [](Text name) {
    return name.size() > 1 && name[0] == 'c' && std::all_of(name.begin() + 1, name.end(), IsDigit);
  };
  if (options.header() || std::ranges::any_of(fields_in_use, [&](const std::string& field) {
        return field != "file" && !is_column_number(field) && IndexOf(names, field);
      })) {
    return true;
  }
  for (size_t i = 0; records.size() > 1 && i < std::min(names.size(), records[1].cells.size());
       ++i) {
    const Text below = records[1].cells[i];
    const std::string name = LowerCase(names[i]);
    const bool is_time = options.time() == "c" + std::to_string(i) || Contains(name, "time") ||
                         Contains(name, "date");
    if (is_time && !IsMissing(names[i]) && std::ranges::none_of(names[i], IsDigit) &&
        ReadTimestamp(below, options.time_format()).kind != Timestamp::Kind::kUnreadable) {
      return true;
    }
  }
  return false;
}

}  // namespace

void NameColumns(Text sample, const pb::JobOptions& options, const Names& fields_in_use,
                 pb::Format& format) {
  const bool quoted = format.parser() == pb::Format::CSV;
  if (format.delimiter().empty()) {
    format.set_delimiter(CsvDelimiter(sample));
    NoticeSpaces(sample, format);
  }
  const std::vector<Record> records = FirstRecords(sample, format.delimiter(), quoted);

  size_t titles = CountTitles(records, true);
  if (!records.empty() && IsHeader(std::span(records).subspan(titles), options, fields_in_use)) {
    format.set_header(std::string(records[titles].line));
    format.mutable_columns()->Add(records[titles].cells.begin(), records[titles].cells.end());
  } else {
    titles = CountTitles(records, false);
  }
  for (size_t i = 0; i < titles; ++i) format.add_titles(std::string(records[i].line));
  if (!options.columns().empty()) *format.mutable_columns() = options.columns();
}

}  // namespace logmill
