#include <map>

#include <gtest/gtest.h>

#include "src/runtime/worker_pool.h"
#include "tests/support/files.h"

namespace fovea {
namespace {

std::optional<double> QuotaWith(const std::string& own_groups, const std::map<std::string, std::string>& files) {
  const ScratchFolder root;
  const auto put = [&](const std::filesystem::path& file, const std::string& text) {
    std::filesystem::create_directories(root.path() / file.parent_path());
    WriteFile(root.path() / file, text);
  };
  put("proc/self/cgroup", own_groups);
  for (const auto& [file, text] : files) put("sys/fs/cgroup/" + file, text);
  return CpuQuota(root.path());
}

TEST(CpuQuota, IsTheLeastOnTheWayUpInVersionTwo) {
  EXPECT_EQ(QuotaWith("0::/\n", {{"cpu.max", "150000 100000\n"}}), 1.5);
  EXPECT_EQ(QuotaWith("0::/\n", {{"cpu.max", "max 100000\n"}}), std::nullopt);
  EXPECT_EQ(QuotaWith("0::/pods/a/b\n", {{"pods/cpu.max", "800000 100000\n"},
                                         {"pods/a/cpu.max", "25000 50000\n"},
                                         {"pods/a/b/cpu.max", "max 100000\n"},
                                         {"pods/other/cpu.max", "1000 100000\n"}}),
            0.5);
}

TEST(CpuQuota, IsFoundInVersionOneWhereAContainerSeesOnlyItsOwnGroup) {
  const std::string groups = "4:cpuset:/x\n3:cpu,cpuacct:/docker/abc\n0::/\n";
  EXPECT_EQ(QuotaWith(groups, {{"cpu/cpu.cfs_quota_us", "200000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}), 2);
  EXPECT_EQ(QuotaWith(groups, {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}), std::nullopt);
  EXPECT_EQ(QuotaWith("", {}), std::nullopt);
}

}  // namespace
}  // namespace fovea
