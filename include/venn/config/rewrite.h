#pragma once

#include <string>
#include <string_view>

#include "venn/config/loader.h"

namespace venn {

// Returns a config file's text, changed so that it yields `config`. Comments, directives that
// Venn ignores and lines that are already right stay as they are. A setting that is stated several
// times is left with one line. A value that comes from an included file, which may be better
// guarded, is never copied. That file is not changed, so a new value is written after it.
std::string rewrite_config(std::string_view text, Config config,
                           const ReadFile& read_file = read_config_file);

// Returns the text with these users, each a name and its rules, in place of its own.
std::string rewrite_users(std::string_view text, const std::vector<Words>& users);

}  // namespace venn
