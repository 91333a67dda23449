#include "engine/job/job_mapper.h"

#include <fmt/core.h>

#include "common/text.h"
#include "engine/aggregate/keys.h"

namespace logmill {

JobMapper::JobMapper(const pb::Job& job, Names& columns, size_t sharers)
    : query_(job, columns),
      times_(query_, job.options().time_format()),
      table_(query_.aggregates.line_shape(), job.seed(), sharers),
      seen_(query_.fields.size()) {}

void JobMapper::Map(Batch& batch, const BatchReader& reader, const pb::Format& format,
                    const pb::Extent& extent, LineLedger& ledger) {
  ledger.Open(batch);
  rows_ = batch.rows;
  Scope scope{batch, extent.path(), extent.local().worker(), nullptr};
  CheckFields(batch, reader, ledger);
  if (query_.time) times_.Read(format, reader.in_utc(), scope, rows_, ledger);
  const size_t read = ledger.LinesOf(rows_);
  const size_t unfiltered = rows_.size();

  if (query_.clock.has_window()) times_.KeepWindow(rows_);
  if (query_.where) query_.where(scope, rows_);

  MakeKeys(scope);
  const size_t value_sets = query_.aggregates.value_sets().size();
  // With value sets, the pairs of the first one carry the other aggregates of their lines.
  if (value_sets > 0) MakePairs(0, scope, ledger);
  CountLines(value_sets > 0 ? pairs_ : keys_);
  FoldNumbers(scope, ledger);
  for (size_t value_set = 1; value_set < value_sets; ++value_set) {
    MakePairs(value_set, scope, ledger);
    CountLines(pairs_);
  }
  ledger.Close(read, rows_.size() == unfiltered ? read : ledger.LinesOf(rows_));
}

void JobMapper::CheckFields(const Batch& batch, const BatchReader& reader, LineLedger& ledger) {
  has_records_ |= !rows_.empty();
  for (size_t i = 0; i < seen_.size(); ++i) {
    const Column values = batch.columns[query_.fields[i].column];
    if (!seen_[i])
      seen_[i] = std::ranges::any_of(rows_, [&](uint32_t row) { return !IsAbsent(values[row]); });
  }
  for (const Misfit& misfit : batch.misfits) {
    if (std::ranges::count(query_.fields, misfit.column, &FieldUse::column) == 0) continue;
    if (misfit.stops_job) ledger.Fault(misfit.row, misfit.reason);
    if (std::erase(rows_, misfit.row) > 0) ledger.Reject(misfit.row, misfit.reason);
  }
  for (const FieldUse& field : query_.fields) {
    if (!reader.Requires(field.column)) continue;
    const Column values = batch.columns[field.column];
    KeepRows(rows_, [&](uint32_t row) {
      if (IsAbsent(values[row])) [[unlikely]]
        ledger.Reject(row, "the line ends before " + field.name);
      return !IsAbsent(values[row]);
    });
  }
}

void JobMapper::MakeKeys(const Scope& scope) {
  key_columns_.clear();
  if (query_.clock.has_periods()) key_columns_.push_back(times_.Periods(scope, rows_));
  for (const Value& key : query_.keys) key_columns_.push_back(key(scope, rows_));
  keys_.resize(rows_.size());
  const std::span<const Column> columns = key_columns_;
  Text* key = keys_.data();
  if (columns.size() == 1) {  // The same, but the compiler then leaves the joining out.
    const Column only = columns[0];
    for (const uint32_t row : rows_) *key++ = JoinKey({&only, 1}, row, scope.batch.arena);
    return;
  }
  for (const uint32_t row : rows_) *key++ = JoinKey(columns, row, scope.batch.arena);
}

void JobMapper::MakePairs(size_t value_set, const Scope& scope, LineLedger& ledger) {
  const ValueSet& set = query_.aggregates.value_sets()[value_set];
  const auto pair = [&](size_t i, Text value) {
    return Pair{keys_[i], value_set, value}.Write(scope.batch.arena);
  };
  pairs_.resize(rows_.size());
  if (set.ranked) {
    size_t next = 0;
    ForEachNumber(set.input, scope, ledger, [&](size_t i, Decimal number) {
      for (; next < i; ++next) pairs_[next] = pair(next, {});
      pairs_[next++] = pair(i, {reinterpret_cast<const char*>(&number), sizeof number});
    });
    for (; next < rows_.size(); ++next) pairs_[next] = pair(next, {});
    return;
  }
  const Query::Input& input = query_.inputs[set.input];
  const Column values = input.value(scope, rows_);
  for (size_t i = 0; i < rows_.size(); ++i) {
    const Text value = values[rows_[i]];
    pairs_[i] = pair(i, IsMissing(value) && !input.dash_is_value ? Text() : value);
  }
}

void JobMapper::CountLines(std::span<const Text> keys) {
  states_.resize(keys.size());
  table_.Locate(keys, states_.data(), /*lines_each=*/1);
}

void JobMapper::FoldNumbers(const Scope& scope, LineLedger& ledger) {
  for (const Aggregate& aggregate : query_.aggregates.all()) {
    if (!aggregate.folds_numbers()) continue;
    ForEachNumber(aggregate.input, scope, ledger,
                  [&](size_t i, Decimal number) { aggregate.Fold(states_[i], number); });
  }
}

template <typename Visit>
void JobMapper::ForEachNumber(size_t input, const Scope& scope, LineLedger& ledger, Visit visit) {
  const Query::Input& source = query_.inputs[input];
  if (!source.value) {
    for (size_t i = 0; i < rows_.size(); ++i)
      visit(i, Decimal{times_.wall(rows_[i])} * kDecimalOne);
    return;
  }
  const Column values = source.value(scope, rows_);
  for (size_t i = 0; i < rows_.size(); ++i) {
    const Text text = values[rows_[i]];
    std::optional<Decimal> number = ParsePaddedDecimal(text);
    if (!number && !IsMissing(Trim(text))) {
      number = ParseDecimal(Trim(text));
      // Leaving it out would make the answer wrong without a word.
      if (!number) {
        return ledger.Fault(
            rows_[i],
            fmt::format("{} needs numbers, and '{}' is not one; --where can leave such lines out",
                        source.source, Excerpt(text, 40)));
      }
    }
    if (number) visit(i, *number);
  }
}

void JobMapper::FinishInto(Partitions& groups, pb::Tally& tally) && {
  // A query without keys has its one row even if no line passed the filter.
  if (query_.key_count() == 0 && has_records_) {
    Arena arena;
    const Text key =
        query_.aggregates.value_sets().empty() ? ""_padded : Pair{"", 0, ""}.Write(arena);
    char* state = nullptr;
    table_.Locate({&key, 1}, &state);
  }
  tally.set_has_records(tally.has_records() || has_records_);
  for (size_t i = 0; i < seen_.size(); ++i) {
    const std::string& name = query_.fields[i].name;
    if (seen_[i] && !IndexOf(tally.fields_seen(), name)) tally.add_fields_seen(name);
  }
  times_.offsets().AddTo(tally);
  std::move(table_).FinishInto(groups);
}

}  // namespace logmill
