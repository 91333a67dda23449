#include "master/file_store.h"

#include "tests/scratch_file.h"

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

TEST(FileStore, ARepeatedCommitDoesNotUndoALaterOne) {
  const ScratchFile folder;
  MakeFolders(folder.path());
  SavedState state(folder.path());
  Roster roster({}, nullptr);
  FileStore store(state, roster);
  for (const char* upload : {"a", "b", "a"}) store.Commit(PutOf(upload));
  EXPECT_EQ(store.List("/x").at(0).upload(), "b");
  EXPECT_FALSE(state.IsCondemned("b", 0));
}

TEST(Replicas, ACopyThatFailedIsTriedOnAnotherWorker) {
  Roster roster({}, nullptr);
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
