#include <dlfcn.h>
#include <sys/vfs.h>

#include <linux/magic.h>

#include "tests/store/fixture.h"

namespace {
std::string pretended_nfs_mount;
}

// Takes the C library's place in this program, since mounting NFS takes a server and root.
extern "C" int statfs(const char* path, struct statfs* answer) noexcept {
  const int result = reinterpret_cast<decltype(&statfs)>(dlsym(RTLD_NEXT, "statfs"))(path, answer);
  if (!pretended_nfs_mount.empty() && std::string_view(path).starts_with(pretended_nfs_mount)) {
    answer->f_type = NFS_SUPER_MAGIC;
  }
  return result;
}

namespace fovea {
namespace {

TEST(NetworkFolder, CanBeReadAndCopiedAwayButIsNeitherMadeNorChanged) {
  const ScratchFolder home, local;
  Store old(StateFolderDatabase(home / "old"));
  ASSERT_OK(old.Add(Addition("lab", "one")));
  const std::string before = ReadFile(home / "old/models.sqlite");
  pretended_nfs_mount = home.path();

  const auto refused = StatusIs(Code::kFailedPrecondition, "network file system (NFS)");
  EXPECT_THAT(old.Add(Addition("lab", "two")), refused);
  EXPECT_THAT(old.DeleteModel("lab"), refused);
  EXPECT_EQ(PayloadOf(old, "lab"), "one");
  EXPECT_TRUE(ReadFile(home / "old/models.sqlite") == before);

  Store fresh(StateFolderDatabase(home / "not/yet/made"));
  EXPECT_THAT(fresh.ListModels("", 10).value(), IsEmpty());
  EXPECT_THAT(fresh.CheckCanAdd("lab", "toy"), refused);  // Before any training.
  EXPECT_THAT(fresh.Add(Addition("lab")), refused);
  EXPECT_FALSE(std::filesystem::exists(home / "not"));

  std::filesystem::copy(home / "old/models.sqlite", local.path());
  EXPECT_EQ(Store(StateFolderDatabase(local.path())).Add(Addition("lab", "two"))->id.number, 2);
  pretended_nfs_mount.clear();
}

}  // namespace
}  // namespace fovea
