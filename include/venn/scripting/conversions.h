#pragma once

#include <string_view>

#include "venn/resp/reply.h"
#include "venn/scripting/lua.h"

namespace venn::scripting {

// Pushes a command's reply, given in RESP, as the Lua value that Redis makes of it.
void push_reply(lua_State* lua, std::string_view resp);

// Pushes {err = "CODE text"}. A message of one word is given the code ERR.
void push_error_table(lua_State* lua, std::string_view message);

// Writes the top value as a reply, and runs no Lua code to do it. What false becomes depends on
// the protocol that the script chose.
void write_value(lua_State* lua, Reply& reply, int script_protocol);

}  // namespace venn::scripting
