#include "src/base/pending_file.h"

#include "tests/support/files.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

TEST(PendingFile, ReplacesTheOldFileOnlyAtCommit) {
  const ScratchFolder folder;
  WriteFile(folder / "a", "old");
  ASSERT_OK_AND_ASSIGN(PendingFile file, PendingFile::Create(folder / "a"));
  ASSERT_OK(file.Append("xew"));
  ASSERT_OK(file.Overwrite(0, "n"));
  ASSERT_OK(file.Append("er"));
  EXPECT_EQ(ReadFile(folder / "a"), "old");
  ASSERT_OK(file.Commit());
  EXPECT_EQ(ReadFile(folder / "a"), "newer");
}

TEST(PendingFile, LeavesNothingWithoutACommit) {
  const ScratchFolder folder;
  {
    ASSERT_OK_AND_ASSIGN(PendingFile file, PendingFile::Create(folder / "a"));
    ASSERT_OK(file.Append("part"));
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(PendingFile, CanBeWrittenByName) {
  const ScratchFolder folder;
  ASSERT_OK_AND_ASSIGN(PendingFile file, PendingFile::Create(folder / "a"));
  WriteFile(file.working_path(), "by name");
  ASSERT_OK(file.Commit());
  EXPECT_EQ(ReadFile(folder / "a"), "by name");
}

TEST(PendingFile, NamesTheFileThatItCannotWrite) {
  const ScratchFolder folder;
  EXPECT_THAT(WriteWholeFile(folder / "missing/a", ""), StatusIs(absl::StatusCode::kNotFound, "missing/a"));
}

}  // namespace
}  // namespace fovea
