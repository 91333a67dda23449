// Quoting as in RFC 4180. A quote is special only at the start of a field.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/bytes.h"

namespace logmill {

// The offset of the '\n' that ends the first record, or npos.
size_t CsvRecordEnd(Text text, Text delimiter);

// How much of `text` is whole records.
size_t WholeCsvRecords(Text text, Text delimiter);

// Sets `fields` to those of one record, without their quotes. Returns false if a quote never
// closes.
bool SplitCsvRecord(Text record, Text delimiter, Arena& arena, std::vector<Text>& fields);

}  // namespace logmill
