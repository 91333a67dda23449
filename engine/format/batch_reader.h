#pragma once

#include "engine/format/field_mapper.h"
#include "engine/format/parser.h"

namespace logmill {

// Whether its fields are told apart by their place between delimiters.
bool HasColumns(const pb::Format& format);

// Turns the text of one format into batches that hold the wanted fields. One for each thread.
class BatchReader {
 public:
  BatchReader(const pb::Format& format, const Names& wanted);

  // Takes the next lines off the front of `text`, which is not empty and is padded.
  // The batch lasts until the next call.
  Batch& Next(Text& text);

  [[nodiscard]] bool Offers(size_t field) const { return mapper_.Has(field); }

  // Whether a line without this one of the wanted fields ended too soon, and so is rejected.
  [[nodiscard]] bool Requires(size_t field) const { return positional_ && mapper_.Has(field); }

  // The producer's names for the fields that show in `text`.
  Names ProducerFields(Text text);

 private:
  bool TakeLines(Text& text, size_t count);
  Text TakeRecord(Text& text) const;
  void SplitRecords(Text& text);
  bool IsRecord(uint32_t index);

  const bool has_rows_;
  const bool has_quoting_;
  const bool has_comments_;
  const bool has_syslog_prefix_;
  const bool positional_;
  const std::string delimiter_;
  std::unique_ptr<Parser> parser_;
  FieldMapper mapper_;

  Batch batch_;
  std::vector<uint32_t> line_ends_;
  std::vector<Column> parser_columns_;
};

// The fields that a sample of a file shows: the standard ones, then the producer's.
Names SampledFields(const pb::Format& format, Text sample);

}  // namespace logmill
