#pragma once

#include <optional>
#include <string>

#include "venn/config/config.h"
#include "venn/core/text.h"

namespace venn {

// What to print in place of serving, if the arguments ask for help or the version.
std::optional<std::string> answer_without_serving(Texts arguments);

// `defaults` holds flags that the file and the arguments override. Throws ConfigError.
Config load_config(std::string defaults, Texts arguments);

}  // namespace venn
