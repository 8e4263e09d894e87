#pragma once

#include <string_view>

#include "venn/engine/execution/script_flags.h"

namespace venn::scripting {

// Takes the shebang, if any, off `source`, but leaves its line break. Throws ScriptError.
ScriptFlags take_shebang(std::string_view& source);

}  // namespace venn::scripting
