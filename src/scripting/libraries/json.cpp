#include "venn/scripting/libraries/json.h"

#include <array>

#include "venn/scripting/libraries/libraries.h"

extern "C" {
#include <lua-cjson.h>
}

namespace venn::scripting {
namespace {

// Sets the option if it is given a value, and returns it, as the library's other switches do.
int marks_arrays(lua_State* lua) {
  static constexpr std::array<const char*, 3> kNames = {"off", "on", nullptr};
  if (lua_gettop(lua) > 1) luaL_argerror(lua, 2, "found too many arguments");
  if (!lua_isnoneornil(lua, 1)) {
    if (!lua_isboolean(lua, 1))
      lua_pushboolean(lua, luaL_checkoption(lua, 1, nullptr, kNames.data()));
    lua_setfield(lua, kCjsonTable, kMarksArraysOption);
  }
  lua_getfield(lua, kCjsonTable, kMarksArraysOption);
  return 1;
}

int new_json_library(lua_State* lua) {
  open_library(lua, luaopen_cjson);
  const int cjson = lua_gettop(lua);
  lua_pushboolean(lua, 0);
  lua_setfield(lua, cjson, kMarksArraysOption);
  lua_getfield(lua, cjson, "decode");
  lua_getupvalue(lua, -1, 1);
  const int configuration = lua_gettop(lua);

  lua_newtable(lua);
  for (lua_pushnil(lua); lua_next(lua, cjson) != 0; lua_rawset(lua, -4)) {
    lua_pushvalue(lua, -2);
    lua_insert(lua, -2);
  }
  for (const auto& [name, function] :
       {luaL_Reg{"encode", json_encode}, luaL_Reg{"decode", json_decode},
        luaL_Reg{kMarksArraysOption, marks_arrays}}) {
    lua_pushvalue(lua, configuration);
    lua_pushvalue(lua, cjson);
    push_closure(lua, function);
    lua_setfield(lua, -2, name);
  }
  add_function(lua, "new", new_json_library);
  return 1;
}

}  // namespace

void push_json_library(lua_State* lua) { open_library(lua, new_json_library); }

}  // namespace venn::scripting
