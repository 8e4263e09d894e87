#pragma once

#include "venn/scripting/libraries/libraries.h"

namespace venn::scripting {

// Gives a new state the globals that scripts may see, all read-only. Pushes the table behind them,
// in which KEYS and ARGV are to be set.
void build_sandbox(lua_State* lua, Bridge& bridge, ScriptRandom& random);

}  // namespace venn::scripting
