#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "venn/core/text.h"

namespace venn {

// What a command line asks for.
struct Invocation {
  enum class Task : uint8_t {
    kServe,
    kShowHelp,
    kShowVersion,
    kTestMemory,
    kCheckSystem,
    kSentinel
  };

  Task task = Task::kServe;
  int64_t megabytes_to_test = 0;
  // The sources of settings, in the order that they are read.
  std::optional<std::string> file;
  bool reads_standard_input = false;
  std::vector<std::vector<std::string>> directives;  // each is a name and its words
};

// Takes an optional file, and then `--name value...` flags in every spelling of Redis's. Throws
// ConfigError, which never shows a value, since that may be a password.
Invocation parse_arguments(Texts words);

std::string help_text();

}  // namespace venn
