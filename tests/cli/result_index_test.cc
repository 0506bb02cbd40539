#include "client/cli/results/result_index.h"

#include "tests/support/files.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

TEST(ResultIndex, NoticesOneChangedDigitAnywhereInAPlan) {
  const ScratchFolder folder;
  ResultIndex index(folder.path());
  std::string plan(100'000, '1');
  WriteFile(folder / "a.b.9x16.plan.json", plan);
  ASSERT_OK_AND_ASSIGN(const auto lock, index.TryLock("a.b"));
  ASSERT_OK(index.Add({.stem = "a.b", .suffix = ".9x16.plan.json"}, *lock));
  EXPECT_TRUE(ResultIndex(folder.path()).Holds("a.b.9x16.plan.json"));
  plan[50'000] = '2';
  WriteFile(folder / "a.b.9x16.plan.json", plan);
  EXPECT_FALSE(ResultIndex(folder.path()).Holds("a.b.9x16.plan.json"));
}

}  // namespace
}  // namespace fovea
