#pragma once

#include "venn/scripting/libraries/libraries.h"

namespace venn::scripting {

// Gives a new state the globals that scripts may see, all read-only, and pushes their table.
void build_sandbox(lua_State* lua, Bridge& bridge, ScriptRandom& random, DeprecatedApi deprecated);

}  // namespace venn::scripting
