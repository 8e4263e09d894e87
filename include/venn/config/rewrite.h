#pragma once

#include <string>
#include <string_view>

#include "venn/config/codec.h"

namespace venn {

// Returns a config file's text, changed so that it yields `config`. Comments, directives that
// Venn ignores and lines that are already right stay as they are. A setting that
// is stated several times is left with one line.
std::string rewrite_config(std::string_view text, Config config);

// Returns the text with these users, each a name and its rules, in place of its own. An included
// file is not changed, so a user of `at_start` that it may bring back is written as switched off.
std::string rewrite_users(std::string_view text, const std::vector<Words>& users,
                          const std::vector<Directive>& at_start);

}  // namespace venn
