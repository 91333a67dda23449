#include "worker/file_identity.h"

#include <gtest/gtest.h>
#include <sys/sysmacros.h>

namespace logmill {
namespace {

std::string Identity(Text boot, unsigned minor, Text source, ino_t inode = 7) {
  struct stat file {};
  file.st_dev = makedev(0, minor);
  file.st_ino = inode;
  return IdentityOf(
      file, boot,
      fmt::format("20 1 8:1 / / rw - ext4 /dev/sda1 rw\n36 20 0:{} / /logs rw shared:1 - {} rw\n",
                  minor, source));
}

TEST(FileIdentity, ClonedMachinesHaveTheirOwnFiles) {
  EXPECT_EQ(Identity("boot-1", 40, "xfs /dev/vdb"), Identity("boot-1", 40, "xfs /dev/vdb"));
  EXPECT_NE(Identity("boot-1", 40, "xfs /dev/vdb"), Identity("boot-2", 40, "xfs /dev/vdb"));
  EXPECT_NE(Identity("boot-1", 40, "nfs4 localhost:/logs"),
            Identity("boot-2", 40, "nfs4 localhost:/logs"));
}

TEST(FileIdentity, AnExportIsTheSameFromEveryMachine) {
  EXPECT_EQ(Identity("boot-1", 40, "nfs4 files:/logs"), Identity("boot-2", 52, "nfs files:/logs"));
  EXPECT_EQ(Identity("boot-1", 40, "nfs4 10.0.127.1:/logs"),
            Identity("boot-2", 52, "nfs4 10.0.127.1:/logs"));
  EXPECT_NE(Identity("boot-1", 40, "nfs4 files:/logs"),
            Identity("boot-2", 40, "nfs4 files:/other"));
  EXPECT_NE(Identity("boot-1", 40, "nfs4 files:/logs"),
            Identity("boot-1", 40, "nfs4 files:/logs", 8));
}

}  // namespace
}  // namespace logmill
