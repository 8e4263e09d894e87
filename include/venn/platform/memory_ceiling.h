#pragma once

#include <string>

#include "venn/platform/environment.h"

namespace venn {

// The least of the machine's memory, the process's limits, and those of its cgroup and of the
// cgroups above that. /proc and /sys are looked for under `root`.
MemoryCeiling find_memory_ceiling(const std::string& root = "");

}  // namespace venn
