#include "engine/input/snapshot.h"

#include <map>
#include <thread>

#include "common/text.h"
#include "engine/input/writers.h"

namespace logmill {
namespace {

using Clock = std::chrono::steady_clock;
using Listing = std::vector<InputPath>;

constexpr std::chrono::seconds kPatience(10);
// logrotate removes a file right after it has closed the file's copy.
constexpr std::chrono::milliseconds kGrace(300);
constexpr std::chrono::milliseconds kPause(10);

// Two files that hold the same lines.
struct Overlap {
  std::string message;
  bool is_written;  // Whatever makes the second file is still at work, and will then end this.
};

// "access.log" of "old/access.log.1.gz", "access.log-20260621" and "access.log.tmp".
Text StemOf(Text path) {
  Text name = path.substr(path.rfind('/') + 1);
  for (size_t mark = 0; (mark = name.find_last_of(".-_")) != Text::npos;
       name = name.substr(0, mark)) {
    const Text ending = name.substr(mark + 1);
    if (!AllDigits(ending) && ending != "tmp" && !IsCompressedEnding(name.substr(mark))) break;
  }
  return name;
}

Text FolderOf(Text path) {
  return path.substr(0, path.rfind('/') == Text::npos ? 0 : path.rfind('/'));
}

bool IsLive(Text path) { return path.ends_with(StemOf(path)) || path.ends_with(".tmp"); }

// The places of the files that are a log and its rotated forms. The first of each is not rotated.
std::vector<std::pair<size_t, size_t>> LogsAndRotated(const Listing& listing) {
  // By the stem, and then by the folder.
  std::map<Text, std::multimap<Text, size_t>> live;
  for (size_t i = 0; i < listing.size(); ++i) {
    const Text path = listing[i].path;
    if (IsLive(path) && !listing[i].is_pipe) live[StemOf(path)].emplace(FolderOf(path), i);
  }
  std::vector<std::pair<size_t, size_t>> pairs;
  for (size_t i = 0; i < listing.size(); ++i) {
    const Text path = listing[i].path;
    const auto logs = IsLive(path) || listing[i].is_pipe ? live.end() : live.find(StemOf(path));
    if (logs == live.end()) continue;
    // logrotate's olddir may be anywhere. Among the folders of many servers, it is in the log's
    // own.
    constexpr size_t kFewLogs = 4;
    auto [log, end] = logs->second.size() <= kFewLogs
                          ? std::pair(logs->second.begin(), logs->second.end())
                          : logs->second.equal_range(FolderOf(path));
    if (log == end) std::tie(log, end) = logs->second.equal_range(FolderOf(FolderOf(path)));
    for (; log != end; ++log) pairs.emplace_back(log->second, i);
  }
  return pairs;
}

bool Agree(const Listing& before, const InputFiles& files, const Listing& after) {
  if (before.size() != after.size()) return false;
  for (size_t i = 0; i < before.size(); ++i) {
    if (before[i].path != after[i].path || before[i].inode != after[i].inode) return false;
    const pb::Pin* pin = files[i] ? files[i]->pin() : nullptr;
    if (after[i].size < before[i].size ||
        (pin != nullptr && (pin->inode() != after[i].inode || pin->size() > after[i].size)))
      return false;
  }
  // A copy may have been finished, and its log emptied and filled again, between the two.
  return std::ranges::none_of(LogsAndRotated(after), [&](const auto& pair) {
    return before[pair.first].changed != after[pair.first].changed &&
           before[pair.second].size != after[pair.second].size;
  });
}

std::string FirstChanged(const Listing& before, const Listing& after) {
  const auto [gone, come] = std::ranges::mismatch(before, after);
  if (gone != before.end()) return gone->path;
  if (come != after.end()) return come->path;
  return after.empty() ? "the inputs" : after.front().path;
}

std::optional<Overlap> FindTwins(const Listing& listing, const FileOpener& open) {
  try {
    CheckNoTwins(listing);
    return std::nullopt;
  } catch (const Error& error) {
    return Overlap{error.what(), std::ranges::any_of(listing, [&](const InputPath& file) {
                     const Text ending =
                         Text(file.path).substr(std::min(file.path.rfind('.'), file.path.size()));
                     return IsCompressedEnding(ending) && MayBeWritten(open(file.path));
                   })};
  }
}

bool AllLinesAreEqual(Text head) {
  const Text first = TakeUntil(head, '\n');
  while (Contains(head, "\n")) {
    if (TakeUntil(head, '\n') != first) return false;
  }
  return true;
}

// logrotate's copytruncate and renamecopy leave such a copy for a moment, and its copy for good.
std::optional<Overlap> FindCopy(const InputFile& log, const InputFile& rotated,
                                const FileOpener& open) {
  const std::string& head = rotated.probed().own.head();
  // Of a compressed file there is only the head to go by, and a header can fill that.
  const pb::Format& format = rotated.probed().contents->format;
  const bool head_says_little = !rotated.probed().own.wrappings().empty() &&
                                (format.directives() || !format.header().empty());
  if (head.empty() || head_says_little || !log.probed().own.head().starts_with(head) ||
      log.pin() == nullptr || rotated.pin() == nullptr)
    return std::nullopt;
  const File log_file = open(log.path());
  const File copy_file = open(rotated.path());
  const bool is_copying = MayBeWritten(copy_file) || log.path().ends_with(".tmp");
  const uint64_t size = rotated.pin()->size();
  if (rotated.probed().own.wrappings().empty()) {
    constexpr size_t kCompared = 256;
    const uint64_t from = size - std::min<uint64_t>(size, kCompared);
    std::array<std::array<char, kCompared>, 2> ends{};
    log_file.ReadAt(ends[0].data(), size - from, from);
    copy_file.ReadAt(ends[1].data(), size - from, from);
    if (ends[0] != ends[1] && !is_copying) return std::nullopt;
  }
  // Files that someone made alike on purpose were written at one time, and have not grown since.
  const bool has_grown = rotated.probed().own.wrappings().empty() && size < log.pin()->size() &&
                         !AllLinesAreEqual(head);
  const bool made_later = AgeOf(log_file) - AgeOf(copy_file) > std::chrono::seconds(2);
  if (!is_copying && !has_grown && !made_later && !MayBeWritten(log_file)) return std::nullopt;
  return Overlap{
      fmt::format("{} starts with the same lines as {}, so they may be one log twice; leave "
                  "one out with --exclude",
                  Printable(log.path()), Printable(rotated.path())),
      is_copying};
}

class SnapshotTaker {
 public:
  SnapshotTaker(const SnapshotRequest& request, ThreadPool& pool)
      : request_(request), pool_(pool) {}

  InputFiles Take(Listing listing) && {
    const Clock::time_point start = Clock::now();
    Clock::time_point last_clear = start;  // When no overlap was seen that had come to stay.
    while (true) {
      std::exception_ptr error;
      std::optional<Overlap> overlap;
      try {
        overlap = Pin(listing);
      } catch (const Error&) {
        error = std::current_exception();
      }
      // A stream cannot be probed twice.
      if (error && std::ranges::any_of(listing, &InputPath::is_pipe)) std::rethrow_exception(error);
      Listing after = ListPatiently(request_.list);
      const bool agree = Agree(listing, files_, after);
      if (agree && error) std::rethrow_exception(error);
      if (agree && !overlap) return std::move(files_);

      if (overlap ? overlap->is_written : !error) last_clear = Clock::now();
      if (overlap && (Clock::now() - last_clear > kGrace || Clock::now() - start > kPatience))
        throw Error(Failure::kBadInput, overlap->message);
      if (Clock::now() - start > kPatience) {
        Fail(Failure::kBadInput,
             "files such as {} kept being renamed or replaced; run the job again",
             Printable(FirstChanged(listing, after)));
      }
      KeepUnchanged(listing);
      if (agree) std::this_thread::sleep_for(kPause);
      listing = agree ? ListPatiently(request_.list) : std::move(after);
    }
  }

 private:
  std::optional<Overlap> Pin(const Listing& listing) {
    files_.clear();
    files_.resize(listing.size());
    const std::vector<std::pair<size_t, size_t>> pairs = LogsAndRotated(listing);
    std::vector<bool> needs_head(listing.size());
    for (const auto& [log, rotated] : pairs) needs_head[log] = needs_head[rotated] = true;
    for (size_t i = 0; i < listing.size(); ++i) {
      const auto kept = kept_.find(listing[i].path);
      if (kept == kept_.end() ||
          (needs_head[i] && kept->second.second->probed().own.head().empty()))
        continue;
      if (listing[i].is_pipe || kept->second.first == listing[i])
        files_[i] = std::move(kept->second.second);
    }
    kept_.clear();
    if (std::optional<Overlap> twins = FindTwins(listing, request_.open)) return twins;

    pool_.ForEach(listing.size(), [&](size_t i) {
      const std::string& path = listing[i].path;
      if (!files_[i])
        files_[i] = std::make_unique<InputFile>(path, request_.open(path), request_.detector,
                                                request_.lists_fields, table_);
      if (!needs_head[i]) files_[i]->ForgetHead();
      if (i >= request_.files_held) files_[i]->LetGo();
    });
    std::optional<Overlap> passing;
    for (const auto& [log, rotated] : pairs) {
      std::optional<Overlap> copy = FindCopy(*files_[log], *files_[rotated], request_.open);
      if (copy && !copy->is_written) return copy;
      if (copy) passing = std::move(copy);
    }
    return passing;
  }

  void KeepUnchanged(const Listing& listing) {
    for (size_t i = 0; i < listing.size(); ++i) {
      const pb::Pin* pin = files_[i] ? files_[i]->pin() : nullptr;
      if (files_[i] && (listing[i].is_pipe || (pin != nullptr && pin->inode() == listing[i].inode &&
                                               pin->size() == listing[i].size)))
        kept_[listing[i].path] = {listing[i], std::move(files_[i])};
    }
  }

  const SnapshotRequest& request_;
  ThreadPool& pool_;
  ProbeTable table_;
  InputFiles files_;
  // What the last round pinned. A large folder may gain a file faster than all can be probed.
  std::map<std::string, std::pair<InputPath, std::unique_ptr<InputFile>>> kept_;
};

}  // namespace

Listing ListPatiently(const Lister& list) {
  constexpr int kSameFailures = 3;
  std::string last_failure;
  for (int same = 0;; std::this_thread::sleep_for(kPause)) {
    try {
      return list();
    } catch (const Error& error) {
      same = std::exchange(last_failure, error.what()) == error.what() ? same + 1 : 1;
      if (same == kSameFailures) throw;
    }
  }
}

InputFiles TakeSnapshot(const SnapshotRequest& request, Listing listing, ThreadPool& pool) {
  return SnapshotTaker(request, pool).Take(std::move(listing));
}

}  // namespace logmill
