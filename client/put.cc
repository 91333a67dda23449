#include "client/put.h"

#include <set>

#include "client/upload.h"
#include "common/fault_point.h"
#include "common/store_path.h"
#include "common/stored_file.h"
#include "common/text.h"
#include "engine/input/decompress.h"
#include "engine/input/input_file.h"
#include "engine/input/transcode.h"

namespace logmill {
namespace {

namespace fs = std::filesystem;
using Spans = google::protobuf::RepeatedPtrField<pb::BlockSpan>;

void AddSpan(const pb::BlockSpan& span, Spans& spans) {
  if (spans.empty() || !Extend(*spans.rbegin(), span)) *spans.Add() = span;
}

// Gives every byte, in chunks that end at line ends. Jobs are spared the chunks that are only NULs
// before the first line, or the rest of a line that is too long already.
void CutAtLines(PeekableStream& text, size_t chunk_size,
                const std::function<void(Text, bool for_jobs)>& take) {
  const auto give = [&](Text chunk, bool for_jobs) {
    take(chunk, for_jobs);
    text.Skip(chunk.size());
    return chunk.ends_with('\n');
  };
  const auto ahead = [&](size_t size) { return text.Peek(size).substr(0, size); };
  const auto through = [](Text bytes, size_t newline) {
    return newline == Text::npos ? bytes : bytes.substr(0, newline + 1);
  };

  for (Text next; (next = ahead(kDefaultPieceSize)).starts_with('\0');)
    give(next.substr(0, next.find_first_not_of('\0')), false);
  for (Text next; !(next = ahead(chunk_size)).empty();) {
    size_t newline = next.rfind('\n');
    if (newline == Text::npos) newline = (next = ahead(kKeptOfLongLine)).find('\n');
    bool ended = give(through(next, newline), true);
    while (!ended && !(next = ahead(kDefaultPieceSize)).empty())
      ended = give(through(next, next.find('\n')), false);
  }
}

// A compressed file is kept twice: as it came, and as text that workers can read in parallel.
void Store(const std::string& source, size_t chunk_size, Upload& upload, pb::StoredFile& file) {
  OpenBlock bytes;
  OpenBlock lines{.packed = true};
  const auto add_bytes = [&](Text chunk) {
    pb::BlockSpan span = upload.Add(chunk, bytes);
    AddSpan(span, *file.mutable_bytes());
    file.set_size(file.size() + chunk.size());
    return span;
  };

  File local = OpenInput(source);
  const bool pinnable = source != "-" && S_ISREG(local.Stat().st_mode) && local.Stat().st_size > 0;
  auto raw = std::make_unique<PeekableStream>(pinnable ? PinnedFile(std::move(local)).StreamFrom(0)
                                                       : StreamOf(std::move(local)));
  const std::string encoding = MarkedEncoding(*raw);
  if (DetectCompression(*raw).empty() && (encoding.empty() || encoding == "UTF-8")) {
    CutAtLines(*raw, chunk_size, [&](Text chunk, bool for_jobs) {
      const pb::BlockSpan span = add_bytes(chunk);
      if (for_jobs) AddSpan(span, *file.mutable_lines());
    });
  } else {
    const Unwrapped inner =
        Unwrap(Observed(std::move(raw), add_bytes), {Printable(source), "", false});
    CutAtLines(*inner.text, chunk_size, [&](Text chunk, bool for_jobs) {
      if (for_jobs) AddSpan(upload.Add(chunk, lines), *file.mutable_lines());
    });
  }
  upload.Send(bytes);
  upload.Send(lines);
}

void CheckTargets(const PutRequest& request, Cluster& cluster) {
  std::map<std::string, std::set<std::string>> wanted_by_folder;
  for (const auto& [source, target] : request.files)
    wanted_by_folder[Path(target).parent_path()].insert(target);
  for (const auto& [folder, wanted] : wanted_by_folder) {
    for (const pb::StoredFile& file :
         cluster.ListFiles(wanted.size() == 1 ? *wanted.begin() : folder)) {
      if (wanted.contains(file.path()))
        Fail(Failure::kBadInput, "store:{}: exists already; --force replaces it",
             Printable(file.path()));
    }
  }
}

}  // namespace

void AddToPut(const Path& local, const std::string& target, PutRequest& request) {
  std::error_code error;
  if (local == "-" || !fs::is_directory(local, error)) {
    if (local != "-" && error)
      Fail(Failure::kBadInput, "{}: {}", Printable(local.native()), error.message());
    request.files.emplace_back(local, StorePathOf("store:" + target));
    return;
  }
  const std::set<Path> entries(fs::directory_iterator(local, error), {});
  if (error) Fail(Failure::kBadInput, "{}: {}", Printable(local.native()), error.message());
  for (const Path& entry : entries) {
    const bool loops = fs::is_symlink(entry) && fs::is_directory(entry) &&
                       IsWithin(fs::canonical(local), fs::canonical(entry));
    if (!loops && !fs::is_other(entry, error))
      AddToPut(entry, target + "/" + entry.filename().native(), request);
  }
}

uint64_t Put(const PutRequest& request, Cluster& cluster) {
  if (!request.replace)
    CheckTargets(request, cluster);  // The master checks too, but only at the end.
  uint64_t expected_size = 0;
  bool size_is_known = true;
  for (const auto& [source, target] : request.files) {
    std::error_code unknown;
    const uint64_t size = fs::file_size(source, unknown);
    expected_size += unknown ? Upload::kGuessedSize : size;
    size_is_known &= !unknown;
  }

  Upload upload(cluster,
                {true, request.replicas, request.block_size, expected_size, size_is_known});
  pb::FileCommit commit;
  commit.set_upload(upload.id());
  commit.set_replace(request.replace);
  commit.set_new_folder(request.new_folder);
  uint64_t stored = 0;
  for (const auto& [source, target] : request.files) {
    pb::StoredFile& file = *commit.add_files();
    file.set_path(target);
    file.set_upload(upload.id());
    file.set_replicas(request.replicas);
    Store(source, std::min(request.block_size - 1, kDefaultPieceSize - 1) + 1, upload, file);
    stored += file.size();
  }
  upload.Finish();
  for (pb::StoredFile& file : *commit.mutable_files())
    ChangeSpans(file, [&](pb::BlockSpan& span) { upload.SetHomes(span); });
  FaultPoint("client-sealed-blocks");
  cluster.CommitFiles(commit);
  upload.Keep();
  return stored;
}

}  // namespace logmill
