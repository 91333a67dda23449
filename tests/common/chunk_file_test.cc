#include "common/chunk_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tests/scratch_file.h"

namespace logmill {
namespace {

std::vector<std::string> ReadAll(const Path& path) {
  const ChunkFile file(path);
  std::vector<std::string> chunks;
  ByteBuffer chunk;
  for (size_t i = 0; i < file.chunks(); ++i) {
    file.Read(i, chunk);
    chunks.emplace_back(chunk.text());
  }
  return chunks;
}

void WriteAll(const Path& path, const std::vector<std::string>& chunks) {
  ChunkFileWriter writer(path);
  for (const std::string& chunk : chunks) writer.Add(chunk, Checksum(chunk));
  EXPECT_FALSE(std::filesystem::exists(path));
  writer.Finish(false);
}

TEST(Checksum, IsPlainXxh3OnEveryMachine) {
  for (std::string bytes; bytes.size() < 5000; bytes += std::to_string(bytes.size()))
    ASSERT_EQ(Checksum(bytes), XXH3_64bits(bytes.data(), bytes.size()));
}

TEST(ChunkFile, GivesBackItsChunks) {
  for (const std::vector<std::string>& chunks :
       {std::vector<std::string>{}, {"one\n", "", "three"}}) {
    const ScratchFile file;
    WriteAll(file.path(), chunks);
    EXPECT_EQ(ReadAll(file.path()), chunks);
  }
}

TEST(ChunkFile, NoticesAnyChangedOrMissingByte) {
  const ScratchFile file;
  WriteAll(file.path(), {"one\n", "two\n"});
  const std::string whole = ReadFile(file.path());
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1;
    EXPECT_THROW(ReadAll(ScratchFile(changed).path()), Error) << at;
    EXPECT_THROW(ReadAll(ScratchFile(whole.substr(0, at)).path()), Error) << at;
  }
}

}  // namespace
}  // namespace logmill
