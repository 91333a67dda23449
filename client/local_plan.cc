#include "client/local_plan.h"

#include <sys/resource.h>

#include <map>
#include <set>

#include "client/input_checks.h"
#include "client/output/progress.h"
#include "client/relative_time.h"
#include "client/remote_inputs.h"
#include "common/ids.h"
#include "common/store_path.h"
#include "common/text.h"
#include "engine/expr/query.h"
#include "engine/format/detect/guess_fields.h"
#include "engine/input/extents.h"

namespace logmill {
namespace {

// A file that is held open can still be read after it has been compressed and removed.
size_t FilesToHoldOpen(size_t scans) {
  constexpr size_t kMost = 256;
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  return std::min<size_t>(kMost, descriptors.rlim_cur / 4 / scans);
}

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
  key.set_no_header(options.no_header());
  *key.mutable_field() = options.field();
  *key.mutable_proxies() = options.proxies();
  key.set_validate(options.validate());
  if (options.validate()) {
    key.set_time(options.time());
    key.set_time_format(options.time_format());
  }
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
  const pb::Job& source = *std::ranges::find(plan.jobs(), job.options().from(), &pb::Job::name);
  const Names words = Query(source).word_columns;
  job.mutable_word_fields()->Assign(words.begin(), words.end());
  for (const auto& column : source.layout().columns()) {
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

// A job's --top is only applied as its rows are made if nothing else needs the others.
void LimitRows(pb::Plan& plan) {
  std::set<std::string> sources;
  for (const pb::Job& job : plan.jobs()) sources.insert(job.options().from());
  for (pb::Job& job : *plan.mutable_jobs()) {
    // `logmill result -o` may yet ask for the chart of the distribution that `hits` makes.
    const bool is_charted = !job.options().frequency_chart().empty() ||
                            (!job.options().from().empty() && !plan.presentation().from_job_file());
    if (job.options().has_top() && !sources.contains(job.name()) && !is_charted)
      job.set_rows_shown(job.options().top());
  }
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
      ProbeScan(*plan_.mutable_scans(scan), std::move(paths_[scan]));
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
    std::vector<InputPath> paths = ListPatiently([&] { return ExpandInputs(options); });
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

  void ProbeScan(pb::Scan& scan, std::vector<InputPath> paths) {
    const pb::JobOptions reading = plan_.jobs(static_cast<int>(scan.jobs(0))).options();
    const FormatDetector detector(reading);
    const bool needs_fields =
        requests_[0].fit != nullptr || reading.validate() || !reading.field().empty() ||
        std::ranges::any_of(scan.jobs(), [&](uint32_t job) {
          return !std::ranges::all_of(FieldsInUse(plan_.jobs(static_cast<int>(job))), NeedsNoGuess);
        });
    InputFiles local = TakeSnapshot({[&] { return ExpandInputs(reading); }, OpenInput, detector,
                                     needs_fields, FilesToHoldOpen(paths_.size())},
                                    std::move(paths), pool_);
    std::vector<SharedProbe> files;
    files.reserve(local.size());
    for (const std::unique_ptr<InputFile>& file : local) files.push_back(file->TakeProbed());
    ProbeTable table;
    std::ranges::move(ProbeStore(detector, cluster_, table, pool_), std::back_inserter(files));
    for (pb::ProbedFile& file : ProbeWorkers(reading, cluster_))
      files.push_back(table.Share(std::move(file)));
    local.resize(files.size());

    pb::Presentation& presentation = *plan_.mutable_presentation();
    const std::vector<bool> left_out =
        LeaveOut(files, reading, requests_[0].reads_a_part, presentation);
    // Files that are alike pass or fail every check together, so the first stands for them all.
    std::vector<pb::ProbedFile> kinds;
    std::set<std::tuple<const void*, bool, bool>> kinds_seen;
    ExtentAdder extents(*scan.mutable_extents());
    for (size_t i = 0; i < files.size(); ++i) {
      if (left_out[i]) continue;
      const pb::ProbedFile& file = files[i].own;
      if (file.unfinished())
        presentation.add_notes(fmt::format(
            "left the last line of {} for the next job, since it is still being written",
            ShownName(file)));
      if (!file.is_empty() &&
          kinds_seen.emplace(files[i].contents.get(), file.recognised(), file.has_plain_size())
              .second)
        kinds.push_back(files[i].Whole());
      scan.add_files(static_cast<uint32_t>(files_.size()));
      AddFile(std::move(files[i]), std::move(local[i]), extents);
    }
    FitToFiles(scan, kinds);
  }

  void AddFile(SharedProbe probed, std::unique_ptr<InputFile> local, ExtentAdder& extents) {
    for (pb::Extent& whole : *probed.own.mutable_extents()) {
      pb::Extent& extent = extents.Add(std::move(whole), probed.format());
      extent.set_file(static_cast<uint32_t>(files_.size()));
      extent.set_sizing(probed.own.has_plain_size() ? pb::Extent::SIZED : pb::Extent::UNSIZED);
      if (extent.has_local() && plan_.split_size() > 0) {
        extent.mutable_local()->set_piece_size(
            std::min<uint64_t>(kDefaultPieceSize, plan_.split_size()));
      }
    }
    *plan_.add_files() = EntryFor(probed.own);
    files_.push_back(std::move(local));
  }

  void FitToFiles(pb::Scan& scan, const std::vector<pb::ProbedFile>& files) {
    NameList listed;
    std::map<std::string, const pb::ProbedFile*> formats;
    for (const pb::ProbedFile& file : files) {
      for (const std::string& field : file.sampled_fields()) listed.Add(field);
      formats.emplace(file.format().SerializeAsString(), &file);
    }
    Names sampled = listed.names();
    CheckChoices(files, plan_.jobs(static_cast<int>(scan.jobs(0))).options(), sampled);
    if (requests_[0].avoids_doubts) DropDoubtful(files, sampled);
    if (requests_[0].fit != nullptr) ReplacePreset(scan, sampled);

    const auto may_exist = [&](const std::string& field) {
      return formats.empty() || std::ranges::any_of(formats, [&](const auto& entry) {
               return MayHave(*entry.second, field);
             });
    };
    for (const uint32_t index : scan.jobs()) {
      pb::Job& job = *plan_.mutable_jobs(static_cast<int>(index));
      job.mutable_sampled_fields()->Add(sampled.begin(), sampled.end());
      InJob(index, [&] {
        CheckNoDoubts(files, FieldsInUse(job));
        Query(job).CheckFields(may_exist, sampled);
      });
    }
  }

  void DropDoubtful(const std::vector<pb::ProbedFile>& files, Names& fields) {
    for (const pb::ProbedFile& file : files) {
      for (const pb::Format::Doubt& doubt : file.format().doubts()) {
        if (std::erase(fields, doubt.field()) == 0) continue;
        plan_.mutable_presentation()->add_notes(
            fmt::format("left out what needs {}, because of {}: {}", doubt.field(), ShownName(file),
                        doubt.message()));
      }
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
  LimitRows(local.plan);
  return local;
}

}  // namespace logmill
