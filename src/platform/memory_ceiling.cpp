#include "venn/platform/memory_ceiling.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <sys/resource.h>
#include <unistd.h>

namespace venn {
namespace {

// In a container the folders of the host's cgroups are absent, and its own is at the top.
size_t least_limit_on_path(const std::string& mount, std::filesystem::path group,
                           const char* file) {
  size_t least = SIZE_MAX;
  for (bool has_more = true; has_more; group = group.parent_path()) {
    size_t limit = 0;
    if (std::ifstream(mount + (group / file).string()) >> limit) least = std::min(least, limit);
    has_more = group.has_relative_path();
  }
  return least;
}

// Each line is "number:controllers:path", and version 2 names no controller.
size_t cgroup_limit(const std::string& root) {
  const std::string mount = root + "/sys/fs/cgroup";
  size_t least = SIZE_MAX;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (controllers.empty())
      least = std::min(least, least_limit_on_path(mount, path, "memory.max"));
    if (controllers == "memory")
      least =
          std::min(least, least_limit_on_path(mount + "/memory", path, "memory.limit_in_bytes"));
  }
  return least;
}

size_t process_limit(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

}  // namespace

MemoryCeiling find_memory_ceiling(const std::string& root) {
  const std::initializer_list<MemoryCeiling> limits{
      {static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)), "machine"},
      {cgroup_limit(root), "cgroup"},
      {std::min(process_limit(RLIMIT_AS), process_limit(RLIMIT_DATA)), "address-space", true}};
  return std::ranges::min(limits, {}, &MemoryCeiling::bytes);
}

}  // namespace venn
