#include "client/submit.h"

#include "client/command.h"
#include "client/submitter.h"
#include "client/upload.h"
#include "engine/input/extents.h"

namespace logmill {
namespace {

// Adds the file's lines to the scan as extents in blocks.
void UploadFile(const pb::Extent& whole, InputFile& file, Upload& upload, OpenBlock& block,
                ExtentAdder& extents) {
  std::shared_ptr<const pb::Format> format;
  pb::Extent* last = nullptr;
  ForEachPiece(*file.Open(whole), [&](const Piece& piece) {
    if (piece.text.empty()) return true;
    const pb::BlockSpan span = upload.Add(piece.text, block);
    if (std::exchange(format, piece.format) != piece.format ||
        !Extend(*last->mutable_chunks(), span))
      *(last = &extents.Add(whole, format))->mutable_chunks() = span;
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
    Extents planned = std::exchange(*scan.mutable_extents(), {});
    ExtentAdder extents(*scan.mutable_extents());
    std::shared_ptr<const pb::Format> format;
    for (pb::Extent& extent : planned) {
      if (extent.has_format()) format = std::make_shared<pb::Format>(extent.format());
      InputFile* file = local.files[extent.file()].get();
      file != nullptr
          ? UploadFile(WithFormat(std::move(extent), *format), *file, upload, block, extents)
          : static_cast<void>(extents.Add(std::move(extent), format));
    }
    upload.Send(block);
  }
  upload.Finish();
  for (pb::Scan& scan : *plan.mutable_scans()) {
    for (pb::Extent& extent : *scan.mutable_extents()) {
      if (local.files[extent.file()]) upload.SetHomes(*extent.mutable_chunks());
    }
  }

  SignOutputPaths(upload.id(), plan);
  pb::SubmitRequest request;
  request.set_upload(upload.id());
  request.set_command(command);
  *request.mutable_plan() = std::move(plan);
  submitting(upload.id());
  cluster.Submit(request);
  upload.Keep();
}

}  // namespace logmill
