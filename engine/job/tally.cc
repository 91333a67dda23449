#include "engine/job/tally.h"

#include "common/error.h"
#include "common/text.h"
#include "engine/expr/query.h"
#include "engine/format/detect/hints.h"
#include "engine/format/proxies.h"
#include "engine/job/offsets.h"

namespace logmill {
namespace {

constexpr uint64_t kRejectsForgiven = 10;

bool IsInWrongFormat(const pb::FileTally& file) {
  const uint64_t read = file.counted() + file.filtered();
  const bool mostly_rejected = file.rejected() > kRejectsForgiven && file.rejected() > read;
  return !file.rejects().empty() && (mostly_rejected || read == 0);
}

[[noreturn]] void FailAtLine(Text path, const pb::BadLine& bad, Text why) {
  Fail(Failure::kBadInput, "{}: line {}: {}{}\n  {}", path, bad.line(), Printable(bad.reason()),
       why, Excerpt(bad.text()));
}

[[noreturn]] void FailAsWrongFormat(const std::string& path, const pb::FileTally& file) {
  // The very first may be a title, which says little about the rest.
  const pb::BadLine& typical = *file.rejects().rbegin();
  const bool unknown = typical.reason().starts_with("not in the ");
  const bool needs_format = unknown || typical.reason().starts_with("cut off or malformed");
  const pb::BadLine& shown =
      file.rejects(0).reason() == typical.reason() ? file.rejects(0) : typical;
  Fail(Failure::kBadInput, "{}: {} of {} {} {}{}\n  line {}: {}\n  {}run: logmill inspect {}", path,
       WithCommas(file.rejected()), Plural(file.lines(), "line"),
       file.rejected() == 1 ? "is" : "are",
       unknown ? "" : "rejected: ", Printable(typical.reason()), shown.line(),
       Excerpt(shown.text()),
       needs_format ? FormatHint(typical.text()) + ", or " : "to see the fields, ", path);
}

std::string PathOf(const pb::FileTally& file, const pb::Job& job, const pb::Plan& plan) {
  if (!job.options().from().empty()) return Printable("the result of " + job.options().from());
  if (std::cmp_greater_equal(file.file(), plan.files_size())) FailOnCorruptData();
  return Printable(NameOf(plan.files(static_cast<int>(file.file()))));
}

void CheckFormats(const pb::Tally& tally, const pb::Job& job, const pb::Plan& plan) {
  for (const pb::FileTally& file : tally.files()) {
    if (IsInWrongFormat(file)) FailAsWrongFormat(PathOf(file, job, plan), file);
  }
}

void CheckHasRequests(const pb::Tally& tally, const pb::Job& job, const pb::Plan& plan) {
  const pb::FileTally total = TotalOf(tally);
  if (total.counted() + total.filtered() > 0 || total.messages() == 0) return;
  const pb::FileTally& file =
      *std::ranges::max_element(tally.files(), {}, &pb::FileTally::messages);
  Fail(Failure::kBadInput,
       "{}: it holds no request, only {} of messages or comments\n  if they are requests, give "
       "their "
       "LogFormat or log_format with --format",
       PathOf(file, job, plan), Plural(file.messages(), "line"));
}

}  // namespace

void AddCounts(const pb::FileTally& more, pb::FileTally& sum) {
  sum.set_bytes(sum.bytes() + more.bytes());
  sum.set_lines(sum.lines() + more.lines());
  sum.set_counted(sum.counted() + more.counted());
  sum.set_filtered(sum.filtered() + more.filtered());
  sum.set_rejected(sum.rejected() + more.rejected());
  sum.set_messages(sum.messages() + more.messages());
  sum.set_skipped(sum.skipped() + more.skipped());
}

bool RefusesJob(const pb::FileTally& file) { return file.has_fault() || IsInWrongFormat(file); }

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
  AddForwarding(next, tally);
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

pb::Headway HeadwayOf(const pb::FileTally& lines, uint64_t bytes_as_kept) {
  pb::Headway headway;
  headway.set_bytes(bytes_as_kept);
  headway.set_lines(lines.lines());
  headway.set_rejected(lines.rejected());
  return headway;
}

std::string NameOf(const pb::InputFile& file) {
  return file.worker().empty() ? file.path() : file.worker() + ":" + file.path();
}

void CheckLines(const pb::Tally& tally, const pb::Job& job, const pb::Plan& plan) {
  for (const pb::FileTally& file : tally.files()) {
    const bool strict = job.options().strict() && !file.rejects().empty();
    if (file.has_fault() && !(strict && file.rejects(0).line() < file.fault().line()))
      FailAtLine(PathOf(file, job, plan), file.fault(), "");
    if (strict) FailAtLine(PathOf(file, job, plan), file.rejects(0), " (--strict)");
  }
}

void CheckFiles(const pb::Tally& tally, const pb::Job& job, const pb::Plan& plan) {
  CheckLines(tally, job, plan);
  CheckFormats(tally, job, plan);
}

void CheckTally(const pb::Tally& tally, const pb::Job& job, const pb::Plan& plan) {
  CheckLines(tally, job, plan);
  // A line that lacks the time is rejected, so that check must come before the one for rejects.
  if (tally.has_records()) {
    Query(job).CheckFields(
        [&](const std::string& field) { return IndexOf(tally.fields_seen(), field).has_value(); },
        {job.sampled_fields().begin(), job.sampled_fields().end()});
  }
  CheckFormats(tally, job, plan);
  CheckHasRequests(tally, job, plan);
  CheckOffsets({tally.offsets().begin(), tally.offsets().end()});
}

}  // namespace logmill
