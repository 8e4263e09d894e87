#pragma once

#include <string_view>

#include "venn/resp/reply.h"
#include "venn/scripting/host.h"
#include "venn/scripting/lua.h"

namespace venn::scripting {

// Pushes a command's reply, given in RESP, as the Lua value that Redis makes of it.
void push_reply(lua_State* lua, std::string_view resp);

inline std::string_view without_final_line_breaks(std::string_view text) {
  return text.substr(0, text.find_last_not_of("\r\n") + 1);
}

// Pushes {err = "CODE text"}. A message of one word is given the code ERR.
void push_error_table(lua_State* lua, std::string_view message);

// An error table from a command has this field, so that INFO errorstats does not count it again.
inline constexpr const char* kCountedField = "ignore_error_stats_update";
bool is_counted_error(lua_State* lua, int table);

// Writes the top value as a reply, and runs no Lua code to do it. What false becomes depends on
// the protocol that the script chose.
void write_value(lua_State* lua, Reply& reply, Host& host, int script_protocol);

}  // namespace venn::scripting
