#include "venn/platform/memory_ceiling.h"

#include <filesystem>
#include <fstream>
#include <map>

#include <gtest/gtest.h>
#include <unistd.h>

namespace venn {
namespace {

std::pair<size_t, std::string_view> ceiling_with(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root =
      testing::TempDir() + "venn-ceiling-" + std::to_string(getpid());
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text << '\n';
  }
  const MemoryCeiling ceiling = find_memory_ceiling(root);
  std::filesystem::remove_all(root);
  return {ceiling.bytes, ceiling.source};
}

TEST(MemoryCeiling, IsTheLeastLimitOfTheCgroupsAboveTheProcess) {
  const std::pair<size_t, std::string_view> expected(2000, "cgroup");
  EXPECT_EQ(ceiling_with({{"proc/self/cgroup", "0::/system.slice/venn.service"},
                          {"sys/fs/cgroup/system.slice/venn.service/memory.max", "max"},
                          {"sys/fs/cgroup/system.slice/memory.max", "2000"}}),
            expected);
  EXPECT_EQ(ceiling_with({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/memory.max", "2000"}}),
            expected);
  EXPECT_EQ(ceiling_with({{"proc/self/cgroup", "5:cpu:/docker/1\n4:memory:/docker/1"},
                          {"sys/fs/cgroup/memory/memory.limit_in_bytes", "2000"}}),
            expected);
  EXPECT_NE(
      ceiling_with({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/memory.max", "max"}}).second,
      "cgroup");
}

}  // namespace
}  // namespace venn
