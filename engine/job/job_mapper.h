#pragma once

#include "engine/aggregate/group_table.h"
#include "engine/format/batch_reader.h"
#include "engine/job/time_reader.h"

namespace logmill {

// One job's work on the batches of one thread: filter, group and aggregate.
class JobMapper {
 public:
  // `columns` names the columns of a batch, and gains those that the job needs.
  // `sharers` is the number of jobs that the thread maps at the same time.
  JobMapper(const pb::Job& job, Names& columns, size_t sharers);

  void Map(Batch& batch, const BatchReader& reader, const pb::Format& format,
           const pb::Extent& extent, LineLedger& ledger);

  [[nodiscard]] bool Uses(Text field) const {
    return std::ranges::count(query_.fields, field, &FieldUse::name) > 0;
  }

  // Adds its groups to `groups`, and what it saw of fields and offsets to `tally`.
  void FinishInto(Partitions& groups, pb::Tally& tally) &&;

 private:
  void CheckFields(const Batch& batch, const BatchReader& reader, LineLedger& ledger);
  void MakeKeys(const Scope& scope);
  void MakePairs(size_t value_set, const Scope& scope, LineLedger& ledger);
  void CountLines(std::span<const Text> keys);
  void FoldNumbers(const Scope& scope, LineLedger& ledger);

  // Calls `visit(index in rows_, number)` for each row whose input is not missing.
  template <typename Visit>
  void ForEachNumber(size_t input, const Scope& scope, LineLedger& ledger, Visit visit);

  Query query_;
  TimeReader times_;
  GroupTable table_;
  bool has_records_ = false;
  std::vector<bool> seen_;  // For each field of the query.

  Rows rows_;
  std::vector<Column> key_columns_;
  std::vector<Text> keys_;  // These three have one entry for each of `rows_`.
  std::vector<Text> pairs_;
  std::vector<char*> states_;
};

}  // namespace logmill
