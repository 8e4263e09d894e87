#pragma once

#include <string_view>

#include "venn/core/text.h"

namespace venn {

// Whether this lowercase name is a directive of Redis's or Valkey's for a feature that Venn lacks.
// Throws ConfigError if ignoring it with this value would weaken security or lose data.
bool is_ignorable_directive(std::string_view name, Texts words);

}  // namespace venn
