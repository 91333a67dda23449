#include "common/store_path.h"

#include "common/error.h"
#include "common/text.h"

namespace logmill {

std::string StorePathOf(Text typed) {
  constexpr size_t kMaxPath = 4096;
  if (!IsInStore(typed))
    Fail(Failure::kUsage, "'{}' is not in the store; write it as store:/PATH", Printable(typed));
  std::string path;
  for (const std::string& part : PartsOf(typed.substr(kStorePrefix.size()))) {
    if (part == ".." || part.find('\0') != Text::npos)
      Fail(Failure::kUsage, "{}: a path in the store has no '..'", Printable(typed));
    path += "/" + part;
  }
  if (path.size() > kMaxPath)
    Fail(Failure::kUsage, "{}: a path has at most {} bytes", Excerpt(typed), kMaxPath);
  return path.empty() ? "/" : path;
}

std::vector<std::string> PartsOf(Text path) {
  std::vector<std::string> parts = Split(path, "/");
  std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
  return parts;
}

}  // namespace logmill
