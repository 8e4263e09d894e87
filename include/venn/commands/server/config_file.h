#pragma once

#include <optional>
#include <string>

namespace venn {
class Instance;
}

namespace venn::families {

// Writes the present settings and role into the config file, which there must be. If that fails it
// logs why, and returns the cause.
std::optional<std::string> rewrite_config_file(Instance& instance);

}  // namespace venn::families
