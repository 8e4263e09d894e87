#include "venn/scripting/lua.h"

#include <new>

namespace venn::scripting {
namespace {

// Lua catches every exception, but has an error value only for its own.
int call_closure(lua_State* lua) {
  try {
    return lua_tocfunction(lua, lua_upvalueindex(3))(lua);
  } catch (const std::bad_alloc&) {
    lua_pushliteral(lua, "not enough memory");
  } catch (const std::exception& error) {
    lua_pushstring(lua, error.what());
  }
  raise_top(lua);
}

}  // namespace

void push_closure(lua_State* lua, lua_CFunction function) {
  lua_pushcfunction(lua, function);
  lua_pushcclosure(lua, call_closure, 3);
}

void push_function(lua_State* lua, lua_CFunction function, void* object) {
  lua_pushlightuserdata(lua, object);
  lua_pushnil(lua);
  push_closure(lua, function);
}

void add_function(lua_State* lua, const char* name, lua_CFunction function, void* object) {
  push_function(lua, function, object);
  lua_setfield(lua, -2, name);
}

void guard_function(lua_State* lua, const char* name, lua_CFunction guard) {
  lua_pushnil(lua);
  lua_getfield(lua, -2, name);
  push_closure(lua, guard);
  lua_setfield(lua, -2, name);
}

void open_library(lua_State* lua, lua_CFunction open) {
  lua_pushcfunction(lua, open);
  lua_call(lua, 0, 1);
}

}  // namespace venn::scripting
