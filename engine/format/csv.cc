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

}  // namespace

size_t CsvRecordEnd(Text text, Text delimiter) {
  size_t newline = text.find('\n');
  for (size_t at = 0; (at = text.substr(0, newline).find('"', at)) != Text::npos; ++at) {
    if (at > 0 && !text.substr(0, at).ends_with(delimiter)) continue;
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
    const size_t end = record.find(delimiter, closing);
    fields.push_back(Unquoted(record.substr(0, end), arena));
    if (end == Text::npos) return true;
    record.remove_prefix(end + delimiter.size());
  }
}

}  // namespace logmill
