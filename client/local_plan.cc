#include "client/local_plan.h"

#include <map>
#include <set>

#include "client/output/progress.h"
#include "client/relative_time.h"
#include "client/remote_inputs.h"
#include "common/ids.h"
#include "common/store_path.h"
#include "common/text.h"
#include "engine/expr/query.h"
#include "engine/format/batch_reader.h"
#include "engine/job/tally.h"

namespace logmill {
namespace {

// Those beyond this many are opened again when their turn comes.
constexpr size_t kFilesHeldOpen = 256;
// Unless a preset is fitted to them, the sampled fields only help to word an error.
constexpr size_t kFilesForHints = 100;

// Jobs share a scan if they read the same files in the same way.
std::string ScanKey(const std::vector<InputPath>& paths, const pb::JobOptions& options) {
  pb::JobOptions key;
  for (const InputPath& input : paths) key.add_input(Path(input.path).lexically_normal());
  for (const std::string& input : options.input()) {
    if (IsRemote(input)) key.add_input(input);
  }
  if (key.input().size() > std::ssize(paths)) *key.mutable_exclude() = options.exclude();
  *key.mutable_on() = options.on();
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

pb::Job JobOf(const JobRequest& request) {
  pb::Job job;
  job.set_name(request.name);
  job.set_seed(RandomNumber());
  pb::JobOptions& options = *job.mutable_options() = request.options;
  options.set_since(ResolveRelativeTime(options.since(), options.tz()));
  options.set_until(ResolveRelativeTime(options.until(), options.tz()));
  return job;
}

pb::Job JobOverRows(const JobRequest& request, const pb::Plan& plan) {
  pb::Job job = JobOf(request);
  Names columns;
  for (const auto& column :
       std::ranges::find(plan.jobs(), job.options().from(), &pb::Job::name)->layout().columns()) {
    columns.push_back(column.name());
    if (column.type() == pb::RowLayout::NUMBER) job.add_numeric_fields(column.name());
  }
  if (job.options().has_split())
    Fail(Failure::kUsage, "'split' is for text, and cannot go with 'from'");
  const Query query(job);
  query.CheckFields([&](const std::string& field) { return IndexOf(columns, field).has_value(); },
                    columns);
  *job.mutable_layout() = query.layout;
  return job;
}

class PlanMaker {
 public:
  PlanMaker(std::vector<JobRequest> requests, uint64_t split_size, Cluster& cluster,
            ThreadPool& pool)
      : requests_(std::move(requests)), cluster_(cluster), pool_(pool) {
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

  // Returns whether it reads files.
  bool Append(const JobRequest& request) {
    const bool of_files = request.options.from().empty();
    pb::Job job = of_files ? JobOverLogs(request) : JobOverRows(request, plan_);
    *plan_.add_jobs() = std::move(job);
    return of_files;
  }

  void AddJob(const JobRequest& request) {
    if (!Append(request)) return;
    const pb::JobOptions& options = request.options;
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

  void ProbeScan(pb::Scan& scan, const std::vector<InputPath>& paths) {
    Names in_use;
    for (const uint32_t job : scan.jobs()) {
      for (const std::string& field : FieldsInUse(plan_.jobs(static_cast<int>(job))))
        AddName(in_use, field);
    }
    const pb::JobOptions reading = plan_.jobs(static_cast<int>(scan.jobs(0))).options();
    const FormatDetector detector(reading, in_use);
    InputFiles local =
        ProbeFiles(paths, detector, pool_, requests_[0].fit != nullptr ? SIZE_MAX : kFilesForHints);
    std::vector<pb::ProbedFile> files;
    for (const std::unique_ptr<InputFile>& file : local) files.push_back(file->TakeProbed());
    std::ranges::move(ProbeStore(detector, cluster_, pool_), std::back_inserter(files));
    std::ranges::move(ProbeWorkers(reading, in_use, cluster_), std::back_inserter(files));
    local.resize(files.size());

    const bool of_access_logs =
        !reading.has_split() && reading.pattern().empty() && reading.delimiter().empty();
    const bool one_named_file = files.size() == 1 && reading.input(0).ends_with(files[0].path());
    std::vector<pb::ProbedFile> with_lines;
    for (size_t i = 0; i < files.size(); ++i) {
      if (files[i].is_error_log() && of_access_logs && !one_named_file) {
        plan_.mutable_presentation()->add_left_out(NameOf(EntryFor(files[i])));
        continue;
      }
      AddFile(files[i], std::move(local[i]), scan);
      if (!files[i].is_empty()) with_lines.push_back(std::move(files[i]));
    }
    FitToFiles(scan, with_lines);
  }

  // Takes its extents.
  void AddFile(pb::ProbedFile& probed, std::unique_ptr<InputFile> local, pb::Scan& scan) {
    scan.add_files(static_cast<uint32_t>(files_.size()));
    for (pb::Extent& whole : *probed.mutable_extents()) {
      pb::Extent& extent = *scan.add_extents() = std::move(whole);
      extent.set_file(static_cast<uint32_t>(files_.size()));
      if (extent.has_local() && plan_.split_size() > 0) {
        extent.mutable_local()->set_piece_size(
            std::min<uint64_t>(kDefaultPieceSize, plan_.split_size()));
      }
    }
    *plan_.add_files() = EntryFor(probed);
    files_.push_back(std::move(local));
  }

  void FitToFiles(pb::Scan& scan, const std::vector<pb::ProbedFile>& files) {
    Names sampled;
    std::map<std::string, const pb::ProbedFile*> formats;
    for (const pb::ProbedFile& file : files) {
      for (const std::string& field : file.sampled_fields()) AddName(sampled, field);
      formats.emplace(file.format().SerializeAsString(), &file);
    }
    if (requests_[0].fit != nullptr) ReplacePreset(scan, sampled);

    // Whether any line really has a field shows only after the scan. A W3C log may gain any field,
    // and a file in an unknown format has a better error coming.
    const auto may_exist = [&](const std::string& field) {
      return formats.empty() || std::ranges::any_of(formats, [&](const auto& entry) {
               const pb::ProbedFile& file = *entry.second;
               return !file.recognised() || file.format().directives() ||
                      BatchReader(file.format(), {field}).Offers(0);
             });
    };
    for (const uint32_t index : scan.jobs()) {
      pb::Job& job = *plan_.mutable_jobs(static_cast<int>(index));
      job.mutable_sampled_fields()->Add(sampled.begin(), sampled.end());
      InJob(index, [&] { Query(job).CheckFields(may_exist, sampled); });
    }
  }

  void ReplacePreset(pb::Scan& scan, const Names& fields) {
    // With its times as they were resolved, so that all its jobs agree on them.
    requests_ = requests_[0].fit({requests_[0].name, plan_.jobs(0).options()}, fields);
    plan_.clear_jobs();
    scan.clear_jobs();
    for (const JobRequest& request : requests_) {
      if (Append(request)) scan.add_jobs(static_cast<uint32_t>(plan_.jobs_size() - 1));
    }
  }

  std::vector<JobRequest> requests_;
  Cluster& cluster_;
  ThreadPool& pool_;
  pb::Plan plan_;
  InputFiles files_;
  Names scan_keys_;
  std::vector<std::vector<InputPath>> paths_;  // For each scan.
  std::set<std::string> pipes_;
};

}  // namespace

pb::Job JobOverLogs(const JobRequest& request) {
  pb::Job job = JobOf(request);
  for (const char* field : {"status", "bytes", "duration"}) job.add_numeric_fields(field);
  *job.mutable_layout() = Query(job).layout;
  return job;
}

pb::InputFile EntryFor(const pb::ProbedFile& probed) {
  pb::InputFile entry;
  entry.set_path(probed.path());
  entry.set_worker(probed.worker());
  if (probed.has_plain_size()) entry.set_size(probed.plain_size());
  return entry;
}

LocalPlan MakePlan(std::vector<JobRequest> jobs, uint64_t split_size, Cluster& cluster,
                   ThreadPool& pool) {
  const Progress progress("looking at the input");
  const bool from_job_file = jobs.at(0).in_file;
  LocalPlan local = PlanMaker(std::move(jobs), split_size, cluster, pool).Make();
  local.plan.mutable_presentation()->set_from_job_file(from_job_file);
  return local;
}

InputFiles ProbeFiles(const std::vector<InputPath>& paths, const FormatDetector& detector,
                      ThreadPool& pool, size_t files_listed) {
  InputFiles files(paths.size());
  pool.ForEach(paths.size(), [&](size_t i) {
    files[i] = std::make_unique<InputFile>(paths[i].path, OpenInput(paths[i].path), detector,
                                           i < files_listed);
    if (i >= kFilesHeldOpen) files[i]->LetGo();
  });
  return files;
}

}  // namespace logmill
