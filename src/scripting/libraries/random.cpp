#include <cmath>

#include "venn/scripting/libraries/libraries.h"

namespace venn::scripting {
namespace {

int32_t int_argument(lua_State* lua, int index) {
  return static_cast<int32_t>(truncate_number(luaL_checknumber(lua, index)));
}

int math_random(lua_State* lua) {
  const double fraction = bound<ScriptRandom>(lua).next();
  const int count = lua_gettop(lua);
  if (count > 2) raise_here(lua, "wrong number of arguments");
  if (count == 0) {
    lua_pushnumber(lua, fraction);
    return 1;
  }
  const double low = count == 2 ? int_argument(lua, 1) : 1;
  const double high = int_argument(lua, count);
  if (low > high) luaL_argerror(lua, count, "interval is empty");
  lua_pushnumber(lua, low + std::floor(fraction * (high - low + 1)));
  return 1;
}

int math_randomseed(lua_State* lua) {
  bound<ScriptRandom>(lua).seed(static_cast<uint32_t>(int_argument(lua, 1)));
  return 0;
}

}  // namespace

void add_random_functions(lua_State* lua, ScriptRandom& random) {
  add_function(lua, "random", math_random, &random);
  add_function(lua, "randomseed", math_randomseed, &random);
}

}  // namespace venn::scripting
