#include "client/local_plan.h"

#include <map>
#include <set>

#include "client/relative_time.h"
#include "common/ids.h"
#include "common/text.h"
#include "engine/expr/query.h"
#include "engine/format/batch_reader.h"

namespace logmill {
namespace {

// Those beyond this many are opened again when their turn comes.
constexpr size_t kFilesHeldOpen = 256;

// Jobs share a scan if they read the same files in the same way.
std::string ScanKey(const std::vector<InputPath>& paths, const pb::JobOptions& options) {
  pb::JobOptions key;
  for (const InputPath& input : paths) key.add_input(Path(input.path).lexically_normal());
  key.set_format(options.format());
  key.set_pattern(options.pattern());
  key.set_delimiter(options.delimiter());
  *key.mutable_columns() = options.columns();
  key.set_header(options.header());
  key.set_encoding(options.encoding());
  if (options.has_split()) key.set_split(options.split());
  return key.SerializeAsString();
}

Names FieldsInUse(const pb::Job& job) {
  Names fields;
  const Query compiled(job, fields);
  return fields;
}

class PlanMaker {
 public:
  PlanMaker(std::vector<JobRequest> requests, uint64_t split_size, ThreadPool& pool)
      : requests_(std::move(requests)), pool_(pool) {
    plan_.set_split_size(split_size);
  }

  LocalPlan Make() && {
    for (size_t job = 0; job < requests_.size(); ++job) InJob(job, [&] { AddJob(requests_[job]); });
    for (int scan = 0; scan < plan_.scans_size(); ++scan)
      ProbeScan(*plan_.mutable_scans(scan), paths_[scan]);
    return {std::move(plan_), std::move(files_)};
  }

 private:
  // Only a job file has names that its user chose.
  void InJob(size_t job, const std::function<void()>& work) {
    requests_[job].in_file ? WithContext("the job " + Printable(requests_[job].name), work)
                           : work();
  }

  void AddJob(const JobRequest& request) {
    pb::Job& job = *plan_.add_jobs();
    job.set_name(request.name);
    job.set_seed(RandomNumber());
    pb::JobOptions& options = *job.mutable_options() = request.options;
    options.set_since(ResolveRelativeTime(options.since(), options.tz()));
    options.set_until(ResolveRelativeTime(options.until(), options.tz()));
    if (!options.from().empty()) return ReadFromJob(job);

    for (const char* field : {"status", "bytes", "duration"}) job.add_numeric_fields(field);
    SetLayout(job);
    std::vector<InputPath> paths = ExpandInputs(options);
    const size_t scan = AddName(scan_keys_, ScanKey(paths, options));
    if (scan == paths_.size()) {
      for (const InputPath& input : paths) {
        if (input.is_pipe && !pipes_.insert(input.path).second) {
          Fail(Failure::kUsage,
               "{} is a stream, so the jobs that read it must have the same input and format",
               Printable(input.path));
        }
      }
      plan_.add_scans();
      paths_.push_back(std::move(paths));
    }
    plan_.mutable_scans(static_cast<int>(scan))
        ->add_jobs(static_cast<uint32_t>(plan_.jobs_size() - 1));
  }

  void ReadFromJob(pb::Job& job) {
    Names columns;
    for (const auto& column : std::ranges::find(plan_.jobs(), job.options().from(), &pb::Job::name)
                                  ->layout()
                                  .columns()) {
      columns.push_back(column.name());
      if (column.type() == pb::RowLayout::NUMBER) job.add_numeric_fields(column.name());
    }
    if (job.options().has_split())
      Fail(Failure::kUsage, "'split' is for text, and cannot go with 'from'");
    SetLayout(job).CheckFields(
        [&](const std::string& field) { return IndexOf(columns, field).has_value(); }, columns);
  }

  static Query SetLayout(pb::Job& job) {
    Names columns;
    Query query(job, columns);
    *job.mutable_layout() = query.layout;
    return query;
  }

  void ProbeScan(pb::Scan& scan, const std::vector<InputPath>& paths) {
    Names in_use;
    for (const uint32_t job : scan.jobs()) {
      for (const std::string& field : FieldsInUse(plan_.jobs(static_cast<int>(job))))
        AddName(in_use, field);
    }
    const pb::JobOptions& reading = plan_.jobs(static_cast<int>(scan.jobs(0))).options();
    const bool of_access_logs =
        !reading.has_split() && reading.pattern().empty() && reading.delimiter().empty();
    const bool one_named_file = paths.size() == 1 && IndexOf(reading.input(), paths[0].path);
    for (std::unique_ptr<InputFile>& file : ProbeFiles(paths, reading, in_use, pool_)) {
      if (file->is_error_log() && of_access_logs && !one_named_file) {
        plan_.mutable_presentation()->add_left_out(file->path());
      } else {
        AddFile(std::move(file), scan);
      }
    }
    for (const uint32_t job : scan.jobs()) InJob(job, [&] { FitToFiles(job, scan); });
  }

  void AddFile(std::unique_ptr<InputFile> file, pb::Scan& scan) {
    const uint64_t split_size = plan_.split_size() == 0 ? UINT64_MAX : plan_.split_size();
    pb::Extent& extent = *scan.add_extents() =
        file->Whole(std::min<uint64_t>(kDefaultPieceSize, split_size));
    extent.set_file(static_cast<uint32_t>(files_.size()));
    scan.add_files(extent.file());
    pb::InputFile& entry = *plan_.add_files();
    entry.set_path(file->path());
    entry.set_format_name(file->format().name());
    if (const std::optional<uint64_t> size = file->plain_size()) entry.set_size(*size);
    files_.push_back(std::move(file));
  }

  void FitToFiles(size_t index, const pb::Scan& scan) {
    pb::Job& job = *plan_.mutable_jobs(static_cast<int>(index));
    Names sampled;
    std::map<std::string, const InputFile*> formats;
    for (const uint32_t file : scan.files()) {
      if (files_[file]->is_empty()) continue;
      for (const std::string& field : files_[file]->sampled_fields()) AddName(sampled, field);
      formats.emplace(files_[file]->format().SerializeAsString(), files_[file].get());
    }
    job.mutable_sampled_fields()->Add(sampled.begin(), sampled.end());
    if (IndexOf(sampled, requests_[index].optional_field))
      job.mutable_options()->add_agg(requests_[index].optional_aggregate);

    // Whether any line really has a field shows only after the scan. A W3C log may gain any field,
    // and a file in an unknown format has a better error coming.
    SetLayout(job).CheckFields(
        [&](const std::string& field) {
          return formats.empty() || std::ranges::any_of(formats, [&](const auto& entry) {
                   const InputFile& file = *entry.second;
                   return !file.recognised() || file.format().directives() ||
                          BatchReader(file.format(), {field}).Offers(0);
                 });
        },
        sampled);
  }

  std::vector<JobRequest> requests_;
  ThreadPool& pool_;
  pb::Plan plan_;
  InputFiles files_;
  Names scan_keys_;
  std::vector<std::vector<InputPath>> paths_;  // For each scan.
  std::set<std::string> pipes_;
};

}  // namespace

LocalPlan MakePlan(std::vector<JobRequest> jobs, uint64_t split_size, ThreadPool& pool) {
  const bool from_job_file = jobs.at(0).in_file;
  LocalPlan local = PlanMaker(std::move(jobs), split_size, pool).Make();
  local.plan.mutable_presentation()->set_from_job_file(from_job_file);
  return local;
}

InputFiles ProbeFiles(const std::vector<InputPath>& paths, const pb::JobOptions& options,
                      Names fields_in_use, ThreadPool& pool) {
  const FormatDetector detector(options, std::move(fields_in_use));
  InputFiles files(paths.size());
  pool.ForEach(paths.size(), [&](size_t i) {
    files[i] = std::make_unique<InputFile>(
        paths[i].path, detector,
        InputFile::Options{options.encoding(), options.has_split(), i < kFilesHeldOpen});
  });
  return files;
}

}  // namespace logmill
