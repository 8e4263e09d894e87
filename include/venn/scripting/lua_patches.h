#pragma once

#include "venn/scripting/lua.h"

// What Lua's API cannot do, and Redis changed in its own copy of Lua. The linker sends three of the
// library's inner calls through lua_patches.cpp, which is the only file that knows its structures.
// Besides what is declared here, strings get Redis's hash, and so tables get Redis's order.
namespace venn::scripting {

// Every assignment to a read-only table raises an error, by `rawset` or from C too.
void set_read_only(lua_State* lua, int table, bool is_read_only = true);
// Raises that error if the value is such a table.
void check_writable(lua_State* lua, int index);

// The `__gc` of this full userdata will never be called.
void disable_finalizer(lua_State* lua, int userdata);

}  // namespace venn::scripting
