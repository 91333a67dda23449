#include "client/submit.h"

#include "client/command.h"
#include "client/job_file.h"
#include "client/upload.h"

namespace logmill {
namespace {

// Adds the file's lines to the scan as extents in blocks.
void UploadFile(const pb::Extent& whole, InputFile& file, Upload& upload, OpenBlock& block,
                pb::Scan& scan) {
  std::shared_ptr<const pb::Format> format;
  ForEachPiece(*file.Open(whole), [&](const Piece& piece) {
    if (piece.text.empty()) return true;
    const pb::BlockSpan span = upload.Add(piece.text, block);
    if (std::exchange(format, piece.format) != piece.format ||
        !Extend(*scan.mutable_extents()->rbegin()->mutable_chunks(), span)) {
      pb::Extent& extent = *scan.add_extents() = whole;
      *extent.mutable_format() = *format;
      *extent.mutable_chunks() = span;
    }
    return true;
  });
}

Upload::Options OptionsFor(const LocalPlan& local) {
  Upload::Options options{false, kDefaultReplicas, local.plan.split_size(), 0, true};
  for (int index = 0; index < local.plan.files_size(); ++index) {
    if (!local.files[index]) continue;
    const pb::InputFile& file = local.plan.files(index);
    options.expected_size += file.has_size() ? file.size() : Upload::kGuessedSize;
    options.size_is_known &= file.has_size();
  }
  return options;
}

}  // namespace

void UploadAndSubmit(LocalPlan local, const std::string& command, Cluster& cluster,
                     const std::function<void(const std::string&)>& submitting) {
  pb::Plan& plan = local.plan;
  Upload upload(cluster, OptionsFor(local));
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

  // `logmill result` may be run from another folder.
  for (pb::Job& job : *plan.mutable_jobs()) {
    ChangePaths(*job.mutable_options(), false,
                [](const Path& path) { return std::filesystem::absolute(path); });
  }
  if (plan.presentation().has_report()) {
    std::string& page = *plan.mutable_presentation()->mutable_report()->mutable_output();
    if (page != kStandardOutput) page = std::filesystem::absolute(page);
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
