#pragma once

#include <string>
#include <string_view>

#include "venn/config/config.h"

namespace venn {

// Returns a config file's text, changed so that it yields `config`. Comments, directives that
// Venn ignores and lines that are already right stay as they are. A setting that
// is stated several times is left with one line.
std::string rewrite_config(std::string_view text, Config config);

}  // namespace venn
