#include "engine/job/tally.h"

#include "common/error.h"
#include "common/text.h"
#include "engine/expr/query.h"
#include "engine/format/detect.h"
#include "engine/job/offsets.h"

namespace logmill {
namespace {

constexpr uint64_t kRejectsForgiven = 10;

void AddCounts(const pb::FileTally& more, pb::FileTally& sum) {
  sum.set_bytes(sum.bytes() + more.bytes());
  sum.set_lines(sum.lines() + more.lines());
  sum.set_counted(sum.counted() + more.counted());
  sum.set_filtered(sum.filtered() + more.filtered());
  sum.set_rejected(sum.rejected() + more.rejected());
  sum.set_skipped(sum.skipped() + more.skipped());
}

[[noreturn]] void FailAtLine(Text path, const pb::BadLine& bad, Text why) {
  Fail(Failure::kBadInput, "{}: line {}: {}{}\n  {}", path, bad.line(), Printable(bad.reason()),
       why, Excerpt(bad.text()));
}

[[noreturn]] void FailAsWrongFormat(const std::string& path, const pb::FileTally& file) {
  // The very first may be a title, which says little about the rest.
  const pb::BadLine& typical = *file.rejects().rbegin();
  const bool unknown = typical.reason().starts_with("not in the ");
  const pb::BadLine& shown =
      file.rejects(0).reason() == typical.reason() ? file.rejects(0) : typical;
  Fail(Failure::kBadInput, "{}: {} of {} {} {}{}\n  line {}: {}\n  {}run: logmill inspect {}", path,
       WithCommas(file.rejected()), Plural(file.lines(), "line"),
       file.rejected() == 1 ? "is" : "are",
       unknown ? "" : "rejected: ", Printable(typical.reason()), shown.line(),
       Excerpt(shown.text()),
       unknown ? FormatHint(typical.text()) + ", or " : "to see the fields, ", path);
}

}  // namespace

void AppendTally(const pb::FileTally& next, pb::Tally& tally) {
  if (tally.files().empty() || tally.files().rbegin()->file() != next.file()) {
    tally.add_files()->set_file(next.file());
  }
  pb::FileTally& file = *tally.mutable_files()->rbegin();
  const auto place = [&](const pb::BadLine& bad, pb::BadLine& placed) {
    placed = bad;
    placed.set_line(file.lines() + bad.line());
  };
  for (const pb::BadLine& reject : next.rejects()) {
    if (file.rejects_size() < kRejectsKept) place(reject, *file.add_rejects());
  }
  if (next.has_fault() && !file.has_fault()) place(next.fault(), *file.mutable_fault());
  AddCounts(next, file);
}

void AppendTally(const pb::Tally& next, pb::Tally& tally) {
  for (const pb::FileTally& file : next.files()) AppendTally(file, tally);
  tally.set_has_records(tally.has_records() || next.has_records());
  tally.mutable_offsets()->MergeFrom(next.offsets());
  for (const std::string& field : next.fields_seen()) {
    if (!IndexOf(tally.fields_seen(), field)) tally.add_fields_seen(field);
  }
}

pb::FileTally TotalOf(const pb::Tally& tally) {
  pb::FileTally total;
  for (const pb::FileTally& file : tally.files()) AddCounts(file, total);
  return total;
}

std::string NameOf(const pb::InputFile& file) {
  return file.worker().empty() ? file.path() : file.worker() + ":" + file.path();
}

void CheckTally(const pb::Tally& tally, const pb::Job& job, const pb::Plan& plan) {
  const auto path_of = [&](const pb::FileTally& file) {
    const bool rows = !job.options().from().empty();
    return Printable(rows ? "the result of " + job.options().from()
                          : NameOf(plan.files().at(static_cast<int>(file.file()))));
  };
  for (const pb::FileTally& file : tally.files()) {
    const bool strict = job.options().strict() && !file.rejects().empty();
    if (file.has_fault() && !(strict && file.rejects(0).line() < file.fault().line())) {
      FailAtLine(path_of(file), file.fault(), "");
    }
    if (strict) FailAtLine(path_of(file), file.rejects(0), " (--strict)");
  }

  // A line that lacks the time is rejected, so that check must come before the one for rejects.
  if (tally.has_records()) {
    Names columns;
    Query(job, columns)
        .CheckFields(
            [&](const std::string& field) {
              return IndexOf(tally.fields_seen(), field).has_value();
            },
            {job.sampled_fields().begin(), job.sampled_fields().end()});
  }
  const pb::FileTally total = TotalOf(tally);
  for (const pb::FileTally& file : tally.files()) {
    const uint64_t read = file.counted() + file.filtered();
    const bool mostly_rejected = file.rejected() > kRejectsForgiven && file.rejected() > read;
    if (!file.rejects().empty() && (mostly_rejected || total.counted() + total.filtered() == 0)) {
      FailAsWrongFormat(path_of(file), file);
    }
  }
  CheckOffsets({tally.offsets().begin(), tally.offsets().end()});
}

}  // namespace logmill
