#include "master/file_store.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace logmill {
namespace {

pb::FileCommit PutOf(const std::string& upload) {
  pb::FileCommit commit;
  commit.set_upload(upload);
  commit.set_replace(true);
  pb::StoredFile& file = *commit.add_files();
  file.set_path("/x");
  file.set_upload(upload);
  file.add_bytes()->set_upload(upload);
  return commit;
}

// A master that leads one worker, which stores each change at once.
class FileStoreTest : public testing::Test {
 public:
  FileStoreTest() {
    pb::WorkerInfo worker;
    worker.set_name("w1");
    worker.set_copy_id("disk");
    leader.Join(worker, Catalog().Whole());
    for (int step = 0; step < 10; ++step) {
      leader.NoteStored("w1", leader.latest().serial);
      leader.Advance();
    }
  }

  Roster roster{[](const std::string& /*worker*/) {}};
  CatalogLeader leader{{Catalog(), false, 1}, [](const pb::CatalogChange& /*change*/) {}};
  FileStore store{leader, roster};
};

TEST_F(FileStoreTest, ARepeatedCommitDoesNotUndoALaterOne) {
  const std::string first = store.BeginPut({});
  const std::string second = store.BeginPut({});
  for (const std::string& upload : {first, second, first}) store.Commit(PutOf(upload));
  EXPECT_EQ(store.List("/x").at(0).upload(), second);
}

TEST_F(FileStoreTest, APutThatWasGivenUpCannotBeCommitted) {
  const std::string upload = store.BeginPut({});
  store.Tick(std::chrono::minutes(1), /*may_mend=*/false);
  EXPECT_THROW(store.Commit(PutOf(upload)), Error);
  EXPECT_TRUE(leader.catalog().files().empty());
}

TEST(Replicas, ACopyThatFailedIsTriedOnAnotherWorker) {
  Roster roster(nullptr);
  for (const char* name : {"w1", "w2", "w3"}) {
    pb::Registration registration;
    registration.mutable_worker()->set_name(name);
    registration.mutable_worker()->set_takes_blocks(true);
    roster.Enrol(registration);
  }
  Replicas replicas;
  const BlockKey block("a", 0);
  replicas.Want(block, 2);
  replicas.Note("w1", block, true);
  std::set<std::string> tried;
  for (int minute = 0; minute < 3; ++minute) {
    const std::string target =
        replicas.Mend(roster, std::chrono::minutes(minute)).to_make.at(0).worker;
    tried.insert(target);
    replicas.Note(target, block, false);
  }
  EXPECT_EQ(tried, (std::set<std::string>{"w2", "w3"}));
}

}  // namespace
}  // namespace logmill
