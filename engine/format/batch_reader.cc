#include "engine/format/batch_reader.h"

#include <numeric>

#include "common/error.h"
#include "common/text.h"
#include "engine/format/csv.h"
#include "engine/format/syslog.h"
#include "engine/format/vector_scan.h"
#include "engine/input/source.h"
#include "proto/plan.pb.h"

namespace logmill {
namespace {

std::unique_ptr<Parser> MakeParser(const pb::Format& format) {
  if ((format.parser() == pb::Format::TEMPLATE || format.parser() == pb::Format::REGEX) &&
      format.patterns().empty())
    Fail(Failure::kBadInput, "the plan has a format without its pattern");
  if (HasColumns(format) && format.delimiter().empty())
    Fail(Failure::kBadInput, "the plan has an empty delimiter");
  switch (format.parser()) {
    case pb::Format::TEMPLATE:
      return MakeTemplateParser(format);
    case pb::Format::DELIMITED:
    case pb::Format::CSV:
      return MakeDelimitedParser(format);
    case pb::Format::JSON:
      return MakeJsonParser(format);
    case pb::Format::REGEX:
      return MakeRegexParser(format);
    case pb::Format::WORDS:
      return MakeWordParser(format);
    case pb::Format::ROWS:
      return MakeRowParser(format);
    default:
      Fail(Failure::kBadInput, "the plan names a parser that this version does not have");
  }
}

bool Shows(const pb::Format& format, const std::string& field, Text sample) {
  BatchReader reader(format, {field});
  while (!sample.empty()) {
    const Batch& batch = reader.Next(sample);
    if (std::ranges::any_of(batch.rows,
                            [&](uint32_t row) { return !IsAbsent(batch.columns[0][row]); }))
      return true;
  }
  return false;
}

// Such a line is a record as it stands.
bool IsOrdinary(Text line) {
  return line.size() - 1 < kMaxLineSize && line.back() != '\r' &&
         static_cast<signed char>(line.front()) > '#';
}

bool IsWebLog(const pb::Format& format) {
  return format.parser() == pb::Format::TEMPLATE || format.parser() == pb::Format::JSON ||
         format.directives();
}

}  // namespace

bool HasColumns(const pb::Format& format) {
  return format.parser() == pb::Format::DELIMITED || format.parser() == pb::Format::CSV;
}

BatchReader::BatchReader(const pb::Format& format, const Names& wanted)
    : has_rows_(format.parser() == pb::Format::ROWS),
      has_quoting_(format.parser() == pb::Format::CSV),
      has_comments_(IsWebLog(format)),
      has_syslog_prefix_(format.syslog()),
      positional_(HasColumns(format)),
      delimiter_(format.delimiter()),
      parser_(MakeParser(format)),
      mapper_(
          wanted, [this](Text name) { return parser_->Offers(name); }, !IsWebLog(format)),
      parser_columns_(mapper_.parser_fields().size()) {
  parser_->Select(mapper_.parser_fields());
}

Batch& BatchReader::Next(Text& text) {
  SplitRecords(text);
  parser_->Parse(batch_, parser_columns_.data());
  mapper_.Apply(parser_columns_.data(), batch_);
  return batch_;
}

Names BatchReader::ProducerFields(Text text) {
  Names names;
  do {
    SplitRecords(text);
    if (batch_.rows.empty() && !(names.empty() && text.empty())) continue;
    for (const std::string& name : parser_->List(batch_)) AddName(names, name);
  } while (!text.empty());
  return names;
}

void BatchReader::SplitRecords(Text& text) {
  batch_.rejections.clear();
  batch_.arena.Clear();
  const size_t leave = text.size() - std::min(text.size(), kBatchBytes);
  const Text window = text.substr(0, kBatchBytes);
  const size_t found = has_rows_      ? 0
                       : has_quoting_ ? FindPlainCsvRecords(window, delimiter_, line_ends_)
                                      : FindLineEnds(window, line_ends_);
  batch_.plain_quotes = found > 0;
  const bool all_ordinary = TakeLines(text, found) && found > 0;
  while (found == 0 && text.size() > leave) batch_.lines.push_back(TakeRecord(text));

  batch_.rows.resize(batch_.lines.size());
  std::iota(batch_.rows.begin(), batch_.rows.end(), 0);
  if (has_rows_ || (all_ordinary && !has_syslog_prefix_)) return;
  KeepRows(batch_.rows, [&](uint32_t row) {
    return (IsOrdinary(batch_.lines[row]) && !has_syslog_prefix_) || IsRecord(row);
  });
}

// Returns whether all are ordinary.
bool BatchReader::TakeLines(Text& text, size_t count) {
  batch_.lines.resize(count);
  Text* line = batch_.lines.data();
  const char* const start = text.data();
  size_t begin = 0;
  bool ordinary = true;
  for (const uint32_t end : std::span(line_ends_).first(count)) {
    *line = Text(start + begin, end - begin);
    if (!IsOrdinary(*line++)) [[unlikely]]
      ordinary = false;
    begin = end + 1;
  }
  text.remove_prefix(begin);
  return ordinary;
}

Text BatchReader::TakeRecord(Text& text) const {
  if (has_rows_) return TakeWithLength(text);
  const Text record =
      text.substr(0, has_quoting_ ? CsvRecordEnd(text, delimiter_) : text.find('\n'));
  text.remove_prefix(std::min(record.size() + 1, text.size()));
  return record;
}

// Trims what editors, crashes and syslog put around a line.
bool BatchReader::IsRecord(uint32_t index) {
  Text& line = batch_.lines[index];
  for (int count = 0; count < 8 && line.ends_with('\r'); ++count) line.remove_suffix(1);
  if (line.size() > kMaxLineSize) {
    batch_.Reject(index, "longer than 1 MiB");
    return false;
  }
  while (TakePrefix(line, Text("\0", 1)) || TakePrefix(line, kByteOrderMark)) {
  }
  if (has_syslog_prefix_) line = SyslogMessage(line).value_or(line);
  constexpr Text kDosEndOfFile = "\x1A";
  return !Trim(line).empty() && line != kDosEndOfFile && !(has_comments_ && line.starts_with('#'));
}

Names SampledFields(const pb::Format& format, Text sample) {
  const Names producers = BatchReader(format, {}).ProducerFields(sample);
  const Names standard(kStandardFields.begin(), kStandardFields.end());
  const FieldMapper mapper(
      standard, [&](Text name) { return IndexOf(producers, name).has_value(); }, !IsWebLog(format));
  Names fields;
  for (size_t i = 0; i < standard.size(); ++i) {
    // Any URL could name a virtual host, but few do.
    if (mapper.Has(i) && (standard[i] != "vhost" || Shows(format, "vhost", sample)))
      fields.push_back(standard[i]);
  }
  for (const std::string& name : producers) AddName(fields, name);
  return fields;
}

}  // namespace logmill
