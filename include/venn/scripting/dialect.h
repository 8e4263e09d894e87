#pragma once

#include <string_view>

#include "venn/scripting/lua.h"

namespace venn::scripting {

// Pushes `source` as a function and returns true, or pushes why it cannot. This is the only way
// in for code. It takes no bytecode, and where LuaJIT would read the text otherwise than Lua 5.1,
// it follows Lua 5.1.
bool load_source(lua_State* lua, std::string_view source, const char* chunk_name);

}  // namespace venn::scripting
