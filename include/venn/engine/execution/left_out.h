#pragma once

#include <string>
#include <string_view>

namespace venn {

// For a command of something that Venn leaves out on purpose, a sentence to follow the error,
// which says so and where to read more. For any other name, nothing.
std::string why_left_out(std::string_view command);

// Whether Redis, a module that ships with it, or Valkey has this command, or this "command|sub",
// and Venn does not. Settings may name such a one, though not a misspelt one.
bool is_absent_command(std::string_view name);

}  // namespace venn
