#include <algorithm>
#include <utility>

#include "venn/scripting/libraries/libraries.h"
#include "venn/scripting/machine.h"

extern "C" {
#include <lua-bitop.h>
}

// The libraries that come ready made, with a guard before each function that could do harm.
namespace venn::scripting {
namespace {

// Lua's matcher recurses for each quantifier and capture, and has no bound of its own.
int check_pattern(lua_State* lua) {
  constexpr size_t kMaxRecursions = 5000;
  if (lua_type(lua, 2) == LUA_TSTRING && lua_objlen(lua, 2) > kMaxRecursions) {
    const auto recurses = [](char c) {
      return std::string_view("?*+-()").find(c) != std::string_view::npos;
    };
    if (std::cmp_greater(std::ranges::count_if(text_at(lua, 2), recurses), kMaxRecursions))
      raise_here(lua, "pattern too complex");
  }
  return run_guarded(lua);
}

int check_pattern_unless_plain(lua_State* lua) {
  return lua_toboolean(lua, 4) != 0 ? run_guarded(lua) : check_pattern(lua);
}

// Each coroutine counts its own instructions, so a tree of short ones would never meet the hook.
int check_bounds_first(lua_State* lua) {
  Machine::of(lua).check_bounds(lua);
  return run_guarded(lua);
}

// The library negates a negative width, and the least one stays negative (CVE-2024-31449).
int check_hex_width(lua_State* lua) {
  if (lua_isnumber(lua, 2) != 0) {
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_pushvalue(lua, 2);
    lua_call(lua, 1, 1);
    lua_pushnumber(lua, std::max(lua_tonumber(lua, -1), -8.0));
    lua_replace(lua, 2);
  }
  return run_guarded(lua);
}

void open_bit_library(lua_State* lua) {
  open_library(lua, luaopen_bit);
  lua_getfield(lua, -1, "tobit");
  lua_getfield(lua, -2, "tohex");
  push_closure(lua, check_hex_width);
  lua_setfield(lua, -2, "tohex");
}

void open_clock_only(lua_State* lua) {
  open_library(lua, luaopen_os);
  lua_getfield(lua, -1, "clock");
  wrap_in_table(lua, "clock");
  lua_setglobal(lua, "os");
}

}  // namespace

void open_standard_libraries(lua_State* lua, ScriptRandom& random) {
  const int top = lua_gettop(lua);
  lua_getglobal(lua, "coroutine");
  guard_function(lua, "create", check_bounds_first);
  guard_function(lua, "wrap", check_bounds_first);

  open_library(lua, luaopen_string);
  guard_function(lua, "find", check_pattern_unless_plain);
  for (const char* name : {"gfind", "gmatch", "gsub", "match"})
    guard_function(lua, name, check_pattern);

  open_library(lua, luaopen_math);
  add_random_functions(lua, random);

  open_library(lua, luaopen_table);
  open_bit_library(lua);
  open_clock_only(lua);
  lua_settop(lua, top);
}

}  // namespace venn::scripting
