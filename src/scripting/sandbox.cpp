#include "venn/scripting/sandbox.h"

#include "venn/scripting/lua_patches.h"

namespace venn::scripting {
namespace {

int refuse_unknown_global(lua_State* lua) {
  if (lua_isstring(lua, 2) == 0) raise_here(lua, "A global variable's name must be a string");
  return luaL_error(lua, "Script attempted to access nonexistent global variable '%s'",
                    lua_tostring(lua, 2));
}

// The value on top, its metatable and all that they hold. Only `_G` is reached twice.
void make_all_read_only(lua_State* lua) {
  luaL_checkstack(lua, 3, "the libraries are nested too deeply");
  if (lua_getmetatable(lua, -1) != 0) {
    make_all_read_only(lua);
    lua_pop(lua, 1);
  }
  if (!lua_istable(lua, -1)) return;
  set_read_only(lua, -1);
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1)) {
    if (lua_istable(lua, -1) && lua_rawequal(lua, -1, LUA_GLOBALSINDEX) == 0)
      make_all_read_only(lua);
  }
}

}  // namespace

void build_sandbox(lua_State* lua, Bridge& bridge, ScriptRandom& random, DeprecatedApi deprecated) {
  open_base_library(lua, deprecated);
  open_standard_libraries(lua, random);
  push_json_library(lua);
  lua_setglobal(lua, "cjson");
  push_message_pack_library(lua);
  lua_setglobal(lua, "cmsgpack");
  push_struct_library(lua);
  lua_setglobal(lua, "struct");
  push_redis_library(lua, bridge);
  lua_pushvalue(lua, -1);
  lua_setglobal(lua, "redis");
  lua_setglobal(lua, "server");  // Valkey's name for it

  // All strings share a metatable, through which a script could reach the next (CVE-2025-46818).
  push_text(lua, "");
  make_all_read_only(lua);
  lua_pop(lua, 1);

  lua_pushvalue(lua, LUA_GLOBALSINDEX);
  lua_newtable(lua);
  add_function(lua, "__index", refuse_unknown_global);
  lua_setmetatable(lua, -2);
  make_all_read_only(lua);
}

}  // namespace venn::scripting
