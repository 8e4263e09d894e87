#include "venn/server/machine_checks.h"

#include <array>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <sys/prctl.h>

namespace venn {
namespace {

struct MemoryPattern {
  std::string_view name;
  uint64_t (*word_at)(uint64_t index);
};

constexpr auto kMemoryPatterns = std::to_array<MemoryPattern>({
    {"addresses", [](uint64_t index) { return index; }},
    {"solid bits", [](uint64_t) { return uint64_t{0}; }},
    {"checkerboard", [](uint64_t index) { return uint64_t{0x5555555555555555} << (index % 2); }},
    {"walking bit", [](uint64_t index) { return uint64_t{1} << (index % 64); }},
    {"scattered bits", [](uint64_t index) { return index * uint64_t{0x9E3779B97F4A7C15}; }},
});

// The words are volatile so that each is really written and really read.
bool holds_pattern(std::span<volatile uint64_t> words, const MemoryPattern& pattern) {
  for (const uint64_t inversion : {uint64_t{0}, ~uint64_t{0}}) {
    for (size_t i = 0; i < words.size(); ++i) words[i] = pattern.word_at(i) ^ inversion;
    for (size_t i = 0; i < words.size(); ++i) {
      if (words[i] != (pattern.word_at(i) ^ inversion)) return false;
    }
  }
  return true;
}

struct KernelCheck {
  std::string_view name;
  const char* path;
  bool (*is_good)(std::string_view value);
  std::string_view advice;
};

constexpr auto kKernelChecks = std::to_array<KernelCheck>({
    {"clocksource", "/sys/devices/system/clocksource/clocksource0/current_clocksource",
     [](std::string_view value) { return value != "xen" && value != "hpet" && value != "acpi_pm"; },
     "Reading this clock is slow, and commands are timed. Choose another, such as tsc."},
    {"overcommit", "/proc/sys/vm/overcommit_memory",
     [](std::string_view value) { return value == "1"; },
     "A save's fork may fail when memory is short. Run: sysctl vm.overcommit_memory=1"},
    {"THP", "/sys/kernel/mm/transparent_hugepage/enabled",
     [](std::string_view value) { return !value.starts_with("[always]"); },
     "During a save, each write may copy a huge page. Choose madvise or never."},
});

}  // namespace

bool test_memory(size_t megabytes) {
  std::vector<uint64_t> words((megabytes << 20) / sizeof(uint64_t));
  bool is_sound = true;
  for (const MemoryPattern& pattern : kMemoryPatterns) {
    const bool holds = holds_pattern({words.data(), words.size()}, pattern);
    fmt::print("[{}]...{}\n", pattern.name, holds ? "OK" : "MEMORY ERROR DETECTED");
    std::fflush(stdout);
    is_sound = is_sound && holds;
  }
  if (is_sound) fmt::print("Your memory passed this test.\n");
  return is_sound;
}

void prepare_for_forks(const Config& config, Log& log) {
  for (const KernelCheck& check : kKernelChecks) {
    std::string value;
    if (!std::getline(std::ifstream(check.path), value) || check.is_good(value)) continue;
    const bool is_mended =
        check.name == "THP" && config.disable_thp && prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0;
    if (!is_mended) log.warning(fmt::format("{} is {}. {}", check.path, value, check.advice));
  }
}

bool check_system() {
  bool is_well = true;
  for (const KernelCheck& check : kKernelChecks) {
    std::string value;
    if (!std::getline(std::ifstream(check.path), value)) {
      fmt::print("[{}]...skipped\n", check.name);
    } else if (check.is_good(value)) {
      fmt::print("[{}]...OK\n", check.name);
    } else {
      fmt::print("[{}]...WARNING:\n{} is {}. {}\n", check.name, check.path, value, check.advice);
      is_well = false;
    }
  }
  return is_well;
}

}  // namespace venn
