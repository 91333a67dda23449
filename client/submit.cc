#include "client/submit.h"

#include "client/command.h"
#include "client/job_file.h"
#include "client/upload.h"

namespace logmill {
namespace {

constexpr uint64_t kDefaultSplitSize = 128 << 20;

// Adds the file's lines to the scan as extents in blocks.
void UploadFile(const pb::Extent& whole, InputFile& file, Upload& upload, OpenBlock& block,
                pb::Scan& scan) {
  const std::unique_ptr<Source> source = file.Open(whole);
  std::shared_ptr<const pb::Format> format;
  Piece piece;
  for (size_t index = 0;
       index < source->PieceCount().value_or(SIZE_MAX) && source->Read(index, piece); ++index) {
    if (piece.text.empty()) continue;
    const pb::BlockSpan span = upload.Add(piece.text, block);
    if (std::exchange(format, piece.format) == piece.format &&
        Extend(*scan.mutable_extents()->rbegin()->mutable_chunks(), span))
      continue;
    pb::Extent& extent = *scan.add_extents() = whole;
    *extent.mutable_format() = *format;
    *extent.mutable_chunks() = span;
  }
}

uint64_t ExpectedSize(const LocalPlan& local) {
  constexpr uint64_t kUnknown = 128 << 20;
  uint64_t size = 0;
  for (const std::unique_ptr<InputFile>& file : local.files) {
    if (file) size += file->probed().has_plain_size() ? file->probed().plain_size() : kUnknown;
  }
  return size;
}

}  // namespace

void UploadAndSubmit(LocalPlan local, const std::string& command, Cluster& cluster,
                     const std::function<void(const std::string&)>& submitting) {
  pb::Plan& plan = local.plan;
  Upload upload(cluster, {false, kDefaultReplicas, plan.split_size(), ExpectedSize(local)});
  for (pb::Scan& scan : *plan.mutable_scans()) {
    OpenBlock block;
    for (const pb::Extent& extent : std::exchange(*scan.mutable_extents(), {})) {
      InputFile* file = local.files[extent.file()].get();
      file != nullptr ? UploadFile(extent, *file, upload, block, scan)
                      : static_cast<void>(*scan.add_extents() = extent);
    }
    upload.Send(block);
  }
  upload.Finish();
  for (pb::Scan& scan : *plan.mutable_scans()) {
    for (pb::Extent& extent : *scan.mutable_extents()) {
      if (local.files[extent.file()]) upload.SetHomes(*extent.mutable_chunks());
    }
  }

  if (plan.split_size() == 0) plan.set_split_size(kDefaultSplitSize);
  // `logmill result` may be run from another folder.
  for (pb::Job& job : *plan.mutable_jobs()) {
    ChangePaths(*job.mutable_options(), false,
                [](const Path& path) { return std::filesystem::absolute(path); });
  }
  pb::SubmitRequest request;
  request.set_upload(upload.id());
  request.set_command(command);
  *request.mutable_plan() = std::move(plan);
  submitting(upload.id());
  cluster.Submit(request);
  upload.Keep();
}

}  // namespace logmill
