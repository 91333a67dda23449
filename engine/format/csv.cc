#include "engine/format/csv.h"

#include "common/text.h"
#include "engine/format/vector_scan.h"

namespace logmill {
namespace {

size_t ClosingQuote(Text text, size_t opening) {
  size_t quote = text.find('"', opening + 1);
  while (quote != Text::npos && text.substr(quote).starts_with("\"\"")) {
    quote = text.find('"', quote + 2);
  }
  return quote;
}

Text WithSingleQuotes(Text text, Arena& arena) {
  return arena.Write(text.size(), [&](char* to) {
    for (size_t i = 0; i < text.size(); ++i) {
      if (text.substr(i).starts_with("\"\"")) ++i;
      *to++ = text[i];
    }
    return to;
  });
}

// A space after the delimiter is often left out before a quote or an empty field.
Text Bare(Text delimiter) {
  return delimiter.size() == 2 && delimiter[1] == ' ' ? delimiter.substr(0, 1) : delimiter;
}

// The next delimiter as it stands in the record, or nothing at the record's end.
Text NextDelimiter(Text record, size_t from, Text delimiter) {
  const Text bare = Bare(delimiter);
  for (size_t at = from; (at = record.find(bare, at)) != Text::npos; ++at) {
    if (record.substr(at).starts_with(delimiter)) return record.substr(at, delimiter.size());
    const Text after = record.substr(at + bare.size());
    if (after.empty() || after.starts_with('"') || after.starts_with(bare))
      return record.substr(at, bare.size());
  }
  return record.substr(record.size());
}

}  // namespace

size_t CsvRecordEnd(Text text, Text delimiter) {
  size_t newline = text.find('\n');
  for (size_t at = 0; (at = text.substr(0, newline).find('"', at)) != Text::npos; ++at) {
    const Text before = text.substr(0, at);
    if (at > 0 && !before.ends_with(delimiter) && !before.ends_with(Bare(delimiter))) continue;
    at = ClosingQuote(text, at);
    if (at == Text::npos) return Text::npos;
    if (at > newline) newline = text.find('\n', at);
  }
  return newline;
}

size_t FindPlainCsvRecords(Text text, Text delimiter, std::vector<uint32_t>& ends) {
  return delimiter.size() == 1 ? FindCsvRecordEnds(text, delimiter[0], ends) : 0;
}

size_t WholeCsvRecords(Text text, Text delimiter) {
  if (!Contains(text, "\"")) return text.rfind('\n') + 1;
  std::vector<uint32_t> ends;
  for (size_t whole = 0;;) {
    const size_t count = FindPlainCsvRecords(text.substr(whole, kBatchBytes), delimiter, ends);
    const size_t end = count > 0 ? ends[count - 1] : CsvRecordEnd(text.substr(whole), delimiter);
    if (end == Text::npos) return whole;
    whole += end + 1;
  }
}

Text Unquoted(Text field, Arena& arena) {
  if (!field.starts_with('"') || ClosingQuote(field, 0) != field.size() - 1) return field;
  field = field.substr(1, field.size() - 2);
  return Contains(field, "\"") ? WithSingleQuotes(field, arena) : field;
}

bool SplitCsvRecord(Text record, Text delimiter, Arena& arena, std::vector<Text>& fields) {
  fields.clear();
  while (true) {
    const size_t closing = record.starts_with('"') ? ClosingQuote(record, 0) : 0;
    if (closing == Text::npos) return false;
    const Text next = NextDelimiter(record, closing, delimiter);
    fields.push_back(Unquoted(Between(record.data(), next.data()), arena));
    if (next.empty()) return true;
    record = Between(EndOf(next), EndOf(record));
  }
}

}  // namespace logmill
