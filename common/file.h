#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <string>

#include "common/bytes.h"
#include "common/error.h"

namespace logmill {

using Path = std::filesystem::path;

// An open file. Every failure throws an Error that names it. ReadAt and WriteAt are thread-safe.
class File {
 public:
  static File Open(const Path& path, Failure if_unreadable = Failure::kSystem);
  static File Create(const Path& path, mode_t mode = 0666);  // Empties a file that exists.
  static File Temporary(const Path& folder);  // It has no name, and so never outlasts the process.
  static File Duplicate(int descriptor, std::string name, Failure on_error);

  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  // For a draft, so that errors give the name that the user knows.
  File Called(Text name) &&;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] struct stat Stat() const;

  // Both fall short of `size` only at the end of the file.
  size_t Read(char* to, size_t size);
  size_t ReadAt(char* to, size_t size, uint64_t offset) const;

  void Write(Text text);
  void WriteAt(Text text, uint64_t offset) const;
  void Sync();
  void Close();  // Unlike the destructor, reports a write that failed late.

 private:
  File(int descriptor, std::string name, Failure on_error);

  int descriptor_;
  std::string name_;
  Failure on_error_;
};

std::string ReadFile(const Path& path, Failure if_unreadable = Failure::kSystem);
void WriteFile(const Path& path, Text text, mode_t mode = 0666);

void MakeFolders(const Path& path);
// For a place that others can write to, so it throws if anything is there already.
void MakePrivateFolder(const Path& path);

// Whether `path` is `folder` or lies below it, by their spelling alone.
bool IsWithin(const Path& path, const Path& folder);

// Makes a daemon's data folder, private to its user. No other process can claim it while the
// returned file stays open.
File ClaimDataFolder(const Path& path);

// A hidden name beside `target`, for a file or folder that must appear whole or not at all.
// What is there is removed unless it was published.
class Draft {
 public:
  explicit Draft(const Path& target);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { Discard(); }

  [[nodiscard]] const Path& path() const { return path_; }
  void Publish();  // Replaces a file or an empty folder.
  void Discard() const;

  static bool IsName(Text name) { return name.starts_with(kPrefix); }

 private:
  static constexpr const char* kPrefix = ".logmill-";

  Path target_;
  Path path_;
};

}  // namespace logmill
