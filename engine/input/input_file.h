#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/format/detect.h"
#include "engine/input/pinned_file.h"
#include "engine/input/source.h"

namespace logmill {

// A file or pipe that this process can read, probed for its compression, encoding and format.
class InputFile {
 public:
  struct Options {
    std::string encoding;
    bool as_plain_text = false;  // Not even a container's wrapping is removed.
    bool hold_open = true;
  };

  // `path` may be "-" for standard input. Throws an error that names the file.
  InputFile(const std::string& path, const FormatDetector& detector, Options options);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const pb::Format& format() const { return *format_; }
  [[nodiscard]] bool recognised() const { return recognised_; }
  [[nodiscard]] bool is_empty() const { return is_empty_; }
  [[nodiscard]] bool is_error_log() const { return is_error_log_; }
  [[nodiscard]] const std::vector<std::string>& sampled_fields() const { return sampled_fields_; }

  // What lies around the lines, outermost first, such as "gzip" and "docker".
  [[nodiscard]] const std::vector<std::string>& wrappings() const { return wrappings_; }

  // The size of a file that is only text, which therefore needs no reading to be known.
  [[nodiscard]] std::optional<uint64_t> plain_size() const;

  // All of the file. It has a length if it can be cut anywhere.
  [[nodiscard]] pb::Extent Whole(size_t piece_size) const;

  // A pipe can be opened only once.
  [[nodiscard]] std::unique_ptr<Source> Open(const pb::Extent::Local& extent);

 private:
  std::unique_ptr<PeekableStream> Unwrap(std::unique_ptr<ByteStream> bytes,
                                         std::vector<std::string>& wrappings) const;
  void Probe(PeekableStream& text, const FormatDetector& detector);
  void SampleEnd(ByteBuffer& sample) const;

  std::string path_;
  Options options_;
  std::optional<PinnedFile> file_;
  std::unique_ptr<ByteStream> pipe_;  // Null if it was empty.
  uint64_t first_line_ = 0;
  std::vector<std::string> wrappings_;
  std::shared_ptr<const pb::Format> format_;
  bool recognised_ = false;
  bool is_empty_ = false;
  bool is_error_log_ = false;
  std::vector<std::string> sampled_fields_;
};

}  // namespace logmill
