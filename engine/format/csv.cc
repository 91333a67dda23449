#include "engine/format/csv.h"

#include "common/text.h"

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

size_t WholeCsvRecords(Text text, Text delimiter) {
  if (!Contains(text, "\"")) return text.rfind('\n') + 1;
  size_t whole = 0;
  for (size_t end = 0; (end = CsvRecordEnd(text.substr(whole), delimiter)) != Text::npos;) {
    whole += end + 1;
  }
  return whole;
}

bool SplitCsvRecord(Text record, Text delimiter, Arena& arena, std::vector<Text>& fields) {
  fields.clear();
  while (true) {
    const bool quoted = record.starts_with('"');
    const size_t closing = quoted ? ClosingQuote(record, 0) : 0;
    if (closing == Text::npos) return false;
    const size_t end = record.find(delimiter, closing);
    Text field = record.substr(0, end);
    if (quoted && closing + 1 == field.size()) {
      field = field.substr(1, closing - 1);
      if (Contains(field, "\"")) field = WithSingleQuotes(field, arena);
    }
    fields.push_back(field);
    if (end == Text::npos) return true;
    record.remove_prefix(end + delimiter.size());
  }
}

}  // namespace logmill
