#pragma once

#include <string>
#include <string_view>

namespace venn {

// For a command of something that Venn leaves out on purpose, a sentence to follow the error,
// which says so and where to read more. For any other name, nothing.
std::string why_left_out(std::string_view command);

}  // namespace venn
