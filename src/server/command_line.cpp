#include "venn/server/command_line.h"

#include <cstdlib>
#include <filesystem>
#include <system_error>

#include <fmt/format.h>
#include <unistd.h>

#include "venn/commands/instance.h"
#include "venn/config/loader.h"
#include "venn/config/settings.h"
#include "venn/resp/words.h"
#include "venn/server/machine_checks.h"

namespace venn {
namespace {

// Stock Sentinel watches Venn, so Venn has none of its own.
[[noreturn]] void become_sentinel(char** argv) {
  std::string program = "redis-sentinel";
  argv[0] = program.data();
  execvp(program.c_str(), argv);
  throw std::system_error(errno, std::generic_category(),
                          "--sentinel needs Redis's redis-sentinel on the PATH");
}

}  // namespace

int run_other_task(const Invocation& invocation, char** argv) {
  using enum Invocation::Task;
  bool is_well = true;
  if (invocation.task == kShowHelp) fmt::print("{}", help_text());
  // Test harnesses take the field v= for the version of Redis that they may count on.
  if (invocation.task == kShowVersion)
    fmt::print("venn-server {} v={} bits=64\n", VENN_VERSION, kRedisVersion);
  if (invocation.task == kTestMemory)
    is_well = test_memory(static_cast<size_t>(invocation.megabytes_to_test));
  if (invocation.task == kCheckSystem) is_well = check_system();
  if (invocation.task == kSentinel) become_sentinel(argv);
  return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}

Config load_config(std::string defaults, const Invocation& invocation) {
  std::vector<std::string_view> default_flags;
  if (!split_words(defaults, default_flags)) throw ConfigError("VENN_DEFAULTS: unbalanced quotes");
  ConfigLoader loader;
  loader.load_arguments(default_flags);
  const Config preset = loader.config();
  loader.load(invocation);
  Config config = loader.config();
  for (const Setting& setting : settings()) {
    if (setting.get(preset) != setting.get(Config()))
      config.preset.emplace(setting.name, setting.get(preset));
  }
  config.start_folder = std::filesystem::current_path();
  check_together(config);
  return config;
}

}  // namespace venn
