// Partial states as they come from elsewhere: the pages of a shuffle, and the lines of `logmill
// map`.
#include "engine/job/partial_lines.h"
#include "tests/fuzz/run_job.h"

namespace logmill {
namespace {

pb::Job JobFor(uint8_t choice) {
  constexpr auto kKeys = std::to_array({"", "url", "status, host", "url, host, bytes"});
  constexpr auto kAggregates =
      std::to_array({"count", "sum(bytes), mean(bytes), min(time), max(bytes)", "distinct(host)",
                     "p50(bytes), distinct(host), p99(time), mean(bytes)"});
  pb::Job job;
  job.add_numeric_fields("status");
  if (choice % 4 != 0) job.mutable_options()->add_by(kKeys[choice % 4]);
  job.mutable_options()->add_agg(kAggregates[choice / 4 % 4]);
  return job;
}

void ReadLines(const pb::Job& job, Text text) {
  PartialLines lines(job);
  GroupTable groups(lines.shape(), 0);
  std::vector<pb::MapAccount> accounts;
  lines.Read(text, groups, accounts);
  Partitions all;
  std::move(groups).FinishInto(all);
  ReduceToRows(job, std::move(all), /*honest=*/false);
}

}  // namespace

void Fuzz(Text input) {
  const auto choice = static_cast<uint8_t>(input[0]);
  input.remove_prefix(1);
  const pb::Job job = JobFor(choice);
  Partitions groups;
  groups[0].AddPage(Page(ByteBuffer(input)));
  switch (choice / 16 % 4) {
    case 0:
      return ReduceToRows(job, std::move(groups), /*honest=*/false);
    case 1: {  // As a reducer gets them from a regroup.
      ThreadPool pool(1);
      Reduce(job, std::move(groups), pool, {});
      return;
    }
    case 2: {  // With right checksums, which a fuzzer would never find.
      PartialLines lines(job);
      ByteBuffer text;
      groups[0].ForEachRecord(lines.shape().size(),
                              [&](Record record) { lines.Append(record, text); });
      return ReadLines(job, text.text());
    }
    default:
      return ReadLines(job, input);
  }
}

}  // namespace logmill
