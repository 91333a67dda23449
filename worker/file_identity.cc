#include "worker/file_identity.h"

#include <sys/sysmacros.h>

#include "common/text.h"

namespace logmill {

std::string IdentityOf(const File& file) {
  return IdentityOf(file.Stat(), ReadFile("/proc/sys/kernel/random/boot_id"),
                    ReadFile("/proc/self/mountinfo"));
}

std::string IdentityOf(const struct stat& file, Text boot_id, Text mountinfo) {
  const std::string device = fmt::format("{}:{}", major(file.st_dev), minor(file.st_dev));
  // 36 35 0:42 / /mnt/logs rw - nfs4 files:/logs rw,addr=192.0.2.9
  while (!mountinfo.empty()) {
    const std::vector<std::string> halves = Split(TakeUntil(mountinfo, '\n'), " - ");
    const std::vector<std::string> mount = Split(halves.front(), " ");
    const std::vector<std::string> source = Split(halves.back(), " ");
    if (mount.size() < 3 || source.size() < 2 || mount[2] != device) continue;
    const Text type = source[0];
    const bool network = type.starts_with("nfs") || type == "cifs" || type == "smb3" ||
                         type == "ceph" || type == "fuse.glusterfs" || type == "lustre";
    // To each clone, "localhost" is another server.
    const Text server = Text(source[1]).substr(source[1].starts_with("//") ? 2 : 0);
    const bool own = server.starts_with("localhost") || server.starts_with("127.") ||
                     server.starts_with("[::1]");
    if (network && !own) return fmt::format("export {} inode {}", source[1], file.st_ino);
  }
  return fmt::format("boot {} device {} inode {}", Trim(boot_id), device, file.st_ino);
}

}  // namespace logmill
