#include <initializer_list>

#include "venn/scripting/chunk.h"
#include "venn/scripting/libraries/bounded_text.h"
#include "venn/scripting/libraries/libraries.h"
#include "venn/scripting/lua_patches.h"

// Lua's global functions, less those that reach files, and with the unsafe ones replaced.
namespace venn::scripting {
namespace {

int return_chunk(lua_State* lua, std::string_view source, const char* name) {
  if (load_chunk(lua, source, name)) return 1;
  lua_pushnil(lua);
  lua_insert(lua, -2);
  return 2;
}

int base_loadstring(lua_State* lua) {
  const std::string_view source = text_argument(lua, 1);
  return return_chunk(lua, source, luaL_optstring(lua, 2, lua_tostring(lua, 1)));
}

// Calls the reader until it ends, and returns all that it gave.
int read_whole_chunk(lua_State* lua) {
  BoundedText source(lua);
  for (; source.size() <= kMaxChunkSize; lua_pop(lua, 1)) {
    lua_pushvalue(lua, 1);
    lua_call(lua, 0, 1);
    if (!lua_isnil(lua, -1) && lua_isstring(lua, -1) == 0)
      return luaL_error(lua, "reader function must return a string");
    if (text_at(lua, -1).empty()) break;
    source.append(text_at(lua, -1));
  }
  source.push();
  return 1;
}

// The reader has finished before the parser starts, so it cannot start the collector under it.
int base_load(lua_State* lua) {
  const char* name = luaL_optstring(lua, 2, "=(load)");
  luaL_checktype(lua, 1, LUA_TFUNCTION);
  lua_pushnil(lua);
  push_function(lua, read_whole_chunk);
  lua_pushvalue(lua, 1);
  if (lua_pcall(lua, 1, 1, 0) != 0) return 2;
  return return_chunk(lua, text_at(lua, -1), name);
}

// A script that catches a command's error gets its text.
int base_pcall(lua_State* lua) {
  const int count = run_guarded(lua);
  if (lua_toboolean(lua, 1) != 0 || !lua_istable(lua, 2)) return count;
  lua_getfield(lua, 2, "err");
  if (lua_isstring(lua, -1) != 0) lua_replace(lua, 2);
  return lua_gettop(lua);  // As in Redis, any other `err` is a third result.
}

// The handler of an error from a hook runs with hooks off, where nothing could stop it.
int handle_unless_stopped(lua_State* lua) {
  if (Machine::of(lua).stop_reason() != nullptr) return 1;
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_insert(lua, 1);
  lua_call(lua, 1, 1);
  return 1;
}

int base_xpcall(lua_State* lua) {
  if (lua_isfunction(lua, 2)) {
    lua_settop(lua, 2);
    lua_pushcclosure(lua, handle_unless_stopped, 1);
  }
  return run_guarded(lua);
}

int base_setmetatable(lua_State* lua) {
  check_writable(lua, 1);
  return run_guarded(lua);
}

// Lua counts the results in an `int`, which can overflow (CVE-2025-46817).
int base_unpack(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  const int64_t first = luaL_optint(lua, 2, 1);
  const int64_t last =
      lua_isnoneornil(lua, 3) ? static_cast<int>(lua_objlen(lua, 1)) : luaL_checkint(lua, 3);
  if (first > last) return 0;
  const int64_t count = last - first + 1;
  if (count > LUAI_MAXCSTACK || lua_checkstack(lua, static_cast<int>(count)) == 0)
    raise_here(lua, "too many results to unpack");
  for (int64_t i = first; i <= last; ++i) lua_rawgeti(lua, 1, static_cast<int>(i));
  return static_cast<int>(count);
}

// A finalizer would run with hooks off, during a later script and with that one's rights.
int base_newproxy(lua_State* lua) {
  lua_settop(lua, 1);
  lua_newuserdata(lua, 0);
  disable_finalizer(lua, 2);
  if (lua_toboolean(lua, 1) == 0) return 1;
  if (lua_isboolean(lua, 1)) {
    lua_newtable(lua);
  } else if (lua_type(lua, 1) != LUA_TUSERDATA || lua_getmetatable(lua, 1) == 0) {
    luaL_argerror(lua, 1, "boolean or proxy expected");
  }
  lua_setmetatable(lua, 2);
  return 1;
}

void remove_globals(lua_State* lua, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    lua_pushnil(lua);
    lua_setglobal(lua, name);
  }
}

}  // namespace

void open_base_library(lua_State* lua, DeprecatedApi deprecated) {
  open_library(lua, luaopen_base);
  add_function(lua, "load", base_load);
  add_function(lua, "loadstring", base_loadstring);
  add_function(lua, "newproxy", base_newproxy);
  add_function(lua, "unpack", base_unpack);
  guard_function(lua, "pcall", base_pcall);
  guard_function(lua, "setmetatable", base_setmetatable);
  guard_function(lua, "xpcall", base_xpcall);
  lua_pop(lua, 1);
  remove_globals(lua, {"dofile", "loadfile", "print"});
  if (deprecated == DeprecatedApi::kHidden) remove_globals(lua, {"getfenv", "setfenv", "newproxy"});
}

}  // namespace venn::scripting
