#pragma once

#include <memory>
#include <optional>

#include "engine/input/pinned_file.h"
#include "engine/input/probe.h"
#include "engine/input/probe_table.h"

namespace logmill {

// Opens a file, or for "-" standard input. An error is bad input.
File OpenInput(const std::string& path);

using FileOpener = std::function<File(const std::string&)>;

// Opens the file that was pinned at `path`. If it has been renamed since, it is looked for in its
// folder, and then in `elsewhere`.
File OpenAgain(const std::string& path, const pb::Pin& pin, const FileOpener& open,
               const std::vector<std::string>& elsewhere = {});

// The bytes of a file or a pipe, from where it stands.
std::unique_ptr<ByteStream> StreamOf(File file);

// Reads an extent of a regular file.
std::unique_ptr<Source> OpenPinned(const PinnedFile& file, const pb::Extent& extent);

// A file or pipe that this process has open, probed for its compression, encoding and format.
class InputFile {
 public:
  // Throws an error that names the file.
  InputFile(const std::string& path, File file, const FormatDetector& detector, bool lists_fields,
            ProbeTable& table);

  // Unless it is empty it has one extent, with a length if the file can be cut anywhere.
  [[nodiscard]] const SharedProbe& probed() const { return *probed_; }
  [[nodiscard]] const std::string& path() const { return probed_->own.path(); }

  // Null for a pipe.
  [[nodiscard]] const pb::Pin* pin() const { return pin_.get(); }

  // After this, only Open works.
  SharedProbe TakeProbed();

  // The start of its text is needed only to tell a log from its rotated copy.
  void ForgetHead() { delete probed_->own.release_head(); }

  // For a job with more inputs than a process may hold open. Open then goes by the path.
  void LetGo();

  // A pipe can be opened only once.
  [[nodiscard]] std::unique_ptr<Source> Open(const pb::Extent& extent);

 private:
  // These are on the heap, since a job may have very many files, and needs each only for a while.
  std::unique_ptr<SharedProbe> probed_;
  std::unique_ptr<pb::Pin> pin_;
  std::unique_ptr<PinnedFile> file_;
  std::unique_ptr<ByteStream> pipe_;
};

}  // namespace logmill
