#include "client/remote_inputs.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <future>
#include <map>
#include <set>

#include "common/store_path.h"
#include "common/text.h"
#include "engine/format/parser.h"
#include "engine/input/input_paths.h"
#include "engine/input/probe.h"
#include "worker/file_identity.h"
#include "worker/own_logs.h"

namespace logmill {
namespace {

std::string PathOf(std::span<const std::string> parts) {
  return fmt::format("/{}", fmt::join(parts, "/"));
}

pb::ProbedFile ProbeStored(const pb::StoredFile& file, const FormatDetector& detector,
                           Cluster& cluster) {
  const std::string path = "store:" + file.path();
  pb::ProbedFile probed = Probe(
      path, Unwrap(cluster.Read(file), UnwrapOptionsOf(path, detector.options())), {}, detector);
  if (probed.wrappings().empty()) probed.set_plain_size(file.size());
  pb::Extent whole = probed.extents(0);
  probed.clear_extents();
  delete probed.release_head();

  // Compression and a marked encoding were taken off when it was put. The rest depends on the job.
  if (IsInContainer(probed) || !whole.encoding().empty() || !CanStartAnywhere(probed.format())) {
    *whole.mutable_sequence()->mutable_spans() = file.bytes();
    *probed.add_extents() = whole;
  } else {
    for (const pb::BlockSpan& span : file.lines())
      *(*probed.add_extents() = whole).mutable_chunks() = span;
  }
  return probed;
}

// The patterns that each worker has a part in.
std::vector<std::pair<pb::WorkerInfo, Names>> Assign(const pb::JobOptions& reading,
                                                     const pb::WorkerList& known) {
  Names names;
  std::vector<std::pair<pb::WorkerInfo, Names>> assigned;
  for (const pb::WorkerInfo& worker : known.workers()) {
    names.push_back(worker.name());
    if (reading.on().empty() || IndexOf(reading.on(), worker.name()))
      assigned.emplace_back(worker, Names());
  }
  for (const std::string& name : reading.on()) {
    if (!IndexOf(names, name))
      Fail(Failure::kBadInput, "--on: there is no worker '{}'{}", Printable(name),
           SuggestName(name, names));
  }
  for (const std::string& input : reading.input()) {
    if (!IsOnWorkers(input)) continue;
    const std::string pattern = input.substr(kWorkersPrefix.size());
    if (!pattern.starts_with('/'))
      Fail(Failure::kUsage, "{}: the path must start with /", Printable(input));
    // Which workers take part is decided by a matcher that knows no braces.
    if (Contains(pattern, "{"))
      Fail(Failure::kUsage, "{}: give each choice in the braces as an input of its own",
           Printable(input));
    bool allowed = false;
    for (auto& [worker, patterns] : assigned) {
      if (std::ranges::none_of(worker.allowed(), [&](const std::string& folder) {
            return PartsBelow(folder, pattern).has_value();
          }))
        continue;
      patterns.push_back(pattern);
      allowed = true;
    }
    if (!allowed)
      Fail(Failure::kBadInput, "{}: no worker allows this; start them with --allow DIR",
           Printable(input));
  }
  std::erase_if(assigned, [](const auto& entry) { return entry.second.empty(); });
  return assigned;
}

// A file that several workers see is read by the one that has least to read so far.
std::vector<pb::ProbedFile> EachOnce(std::vector<pb::ProbedFile> sightings) {
  std::vector<pb::ProbedFile> files;
  std::map<std::string, size_t> places;
  std::map<std::string, uint64_t> loads;
  for (pb::ProbedFile& file : sightings) {
    const uint64_t size = file.extents().empty() ? 0 : file.extents(0).local().pin().size();
    const auto [place, is_new] = places.emplace(file.identity(), files.size());
    pb::ProbedFile& kept = is_new ? files.emplace_back() : files[place->second];
    if (!is_new) {
      if (loads[file.worker()] + size >= loads[kept.worker()]) continue;
      loads[kept.worker()] -= size;
    }
    loads[file.worker()] += size;
    kept = std::move(file);
  }
  return files;
}

}  // namespace

std::vector<StoreMatch> FindInStore(const std::string& typed, Cluster& cluster) {
  const std::string path = StorePathOf(typed);
  std::vector<StoreMatch> matches = {{path, cluster.ListFiles(path)}};
  if (!matches[0].files.empty()) return matches;

  matches.clear();
  const Names pattern = PartsOf(path);
  const auto glob = std::ranges::find_if(pattern, IsGlob);
  std::map<std::string, std::vector<pb::StoredFile>> found;
  for (pb::StoredFile& file : glob == pattern.end()
                                  ? std::vector<pb::StoredFile>()
                                  : cluster.ListFiles(PathOf({pattern.begin(), glob}))) {
    const Names parts = PartsOf(file.path());
    const std::string head = PathOf(std::span(parts).first(std::min(parts.size(), pattern.size())));
    if (fnmatch(path.c_str(), head.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0)
      found[head].push_back(std::move(file));
  }
  for (auto& [head, files] : found) matches.push_back({head, std::move(files)});
  if (matches.empty())
    Fail(Failure::kBadInput, "{}: no such file or folder in the store", Printable(typed));
  return matches;
}

std::vector<pb::StoredFile> VisibleFiles(const std::vector<StoreMatch>& matches) {
  std::vector<pb::StoredFile> files;
  for (const StoreMatch& match : matches) {
    std::ranges::copy_if(match.files, std::back_inserter(files), [&](const pb::StoredFile& file) {
      return std::ranges::none_of(PartsOf(file.path().substr(match.path.size())), IsHidden);
    });
  }
  return files;
}

std::vector<SharedProbe> ProbeStore(const FormatDetector& detector, Cluster& cluster,
                                    ProbeTable& table, ThreadPool& pool) {
  std::vector<pb::StoredFile> files;
  std::vector<InputPath> paths;
  std::set<std::string> seen;
  for (const std::string& input : detector.options().input()) {
    if (!IsInStore(input)) continue;
    for (pb::StoredFile& file : VisibleFiles(FindInStore(input, cluster))) {
      if (IsExcluded(file.path(), detector.options()) || !seen.insert(file.path()).second) continue;
      paths.push_back({"store:" + file.path(), false});
      files.push_back(std::move(file));
    }
  }
  CheckNoTwins(paths);
  std::vector<SharedProbe> probed(files.size());
  if (!files.empty())
    pool.ForEach(files.size(), [&](size_t i) {
      probed[i] = table.Share(ProbeStored(std::exchange(files[i], {}), detector, cluster));
    });
  return probed;
}

std::vector<pb::ProbedFile> ProbeWorkers(const pb::JobOptions& reading, Cluster& cluster) {
  if (std::ranges::none_of(reading.input(), IsOnWorkers)) {
    if (!reading.on().empty())
      Fail(Failure::kUsage, "--on chooses among workers for a workers: input, and there is none");
    return {};
  }
  std::vector<std::pair<std::string, std::future<std::vector<pb::ProbedFile>>>> probes;
  for (const auto& [worker, patterns] : Assign(reading, cluster.Workers())) {
    pb::ProbeRequest request;
    *request.mutable_reading() = reading;
    request.mutable_reading()->mutable_input()->Assign(patterns.begin(), patterns.end());
    probes.emplace_back(worker.name(),
                        std::async(std::launch::async, [&cluster, info = worker, request] {
                          return cluster.Probe(info, request);
                        }));
  }

  std::vector<pb::ProbedFile> files;
  for (auto& [name, probe] : probes) {
    try {
      std::ranges::move(probe.get(), std::back_inserter(files));
    } catch (const Error& error) {
      if (error.kind() != Failure::kUnavailable)
        Fail(error.kind(), "the worker {}: {}", name, error.what());
      Fail(error.kind(),
           "the worker {0} is away, and the count would lack its logs: {1}\n  to go on without it, "
           "name the others with --on, or run: logmill workers forget {0}",
           name, error.what());
    }
  }
  files = EachOnce(std::move(files));
  CheckNoSecondMount(files);
  return files;
}

}  // namespace logmill
