#include <algorithm>

#include "venn/scripting/libraries/libraries.h"
#include "venn/scripting/machine.h"

extern "C" {
#include <lua-cjson.h>
}

// lua-cjson builds text outside Lua's heap, counts it in an `int`, and ends the process if it
// cannot have the memory. Its functions are therefore called only on input that is known to fit.
namespace venn::scripting {
namespace {

constexpr size_t kMaxJsonBuffer = size_t{1} << 30;
constexpr int kMaxJsonDepth = 1000;

// Takes from a budget the most that a value's JSON could need.
class JsonBudget {
 public:
  JsonBudget(lua_State* lua, size_t bytes, double sparse_ratio, double always_dense)
      : lua_(lua),
        left_(static_cast<double>(bytes)),
        sparse_ratio_(sparse_ratio),
        always_dense_(always_dense) {}

  void charge(int index, int depth) {
    constexpr double kNumberOrPunctuation = 32;
    constexpr double kLongestEscape = 6;
    const int type = lua_type(lua_, index);
    spend(kNumberOrPunctuation);
    if (type == LUA_TSTRING) spend(kLongestEscape * static_cast<double>(lua_objlen(lua_, index)));
    if (type == LUA_TTABLE) charge_table(index, depth + 1);
  }

 private:
  void charge_table(int table, int depth) {
    if (depth > kMaxJsonDepth)
      raise_here(lua_, "Cannot serialise, excessive nesting (" + std::to_string(depth) + ")");
    luaL_checkstack(lua_, 3, "Cannot serialise, excessive nesting");
    double fields = 0;
    double last_index = 0;
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) {
      const int value = lua_gettop(lua_);
      if (lua_type(lua_, value - 1) == LUA_TNUMBER) {
        last_index = std::max(last_index, lua_tonumber(lua_, value - 1));
      } else {
        charge(value - 1, depth);
      }
      charge(value, depth);
      ++fields;
    }
    // An array has "null," for each gap, unless it is so sparse that it does not count as one.
    constexpr double kGap = 5;
    const bool too_sparse =
        sparse_ratio_ > 0 && last_index > std::max(fields * sparse_ratio_, always_dense_);
    spend(too_sparse ? 32 * fields : kGap * last_index);
  }

  void spend(double bytes) {
    left_ -= bytes;
    if (left_ < 0) raise_here(lua_, "Cannot serialise, the result could be too large");
  }

  lua_State* lua_;
  double left_;
  double sparse_ratio_;
  double always_dense_;
};

// The upvalues of a guard are lua-cjson's configuration, its function and encode_sparse_array.
// Its functions find the configuration as their first upvalue, so one can run in the guard's frame,
// where its errors name the script's line.
int run_guarded(lua_State* lua) { return lua_tocfunction(lua, lua_upvalueindex(2))(lua); }

size_t json_room(lua_State* lua) {
  return std::min(kMaxJsonBuffer, Machine::of(lua).memory_room());
}

int guarded_encode(lua_State* lua) {
  if (lua_gettop(lua) == 1) {
    lua_pushvalue(lua, lua_upvalueindex(3));
    lua_call(lua, 0, 3);
    JsonBudget budget(lua, json_room(lua), lua_tonumber(lua, -2), lua_tonumber(lua, -1));
    lua_settop(lua, 1);
    budget.charge(1, 0);
  }
  return run_guarded(lua);
}

int guarded_decode(lua_State* lua) {
  if (lua_type(lua, 1) == LUA_TSTRING && lua_objlen(lua, 1) > json_room(lua))
    raise_here(lua, "Cannot parse, the text is too large");
  return run_guarded(lua);
}

void guard_function(lua_State* lua, const char* name, lua_CFunction guard) {
  const int library = lua_gettop(lua);
  lua_getfield(lua, library, name);
  lua_getupvalue(lua, -1, 1);
  lua_insert(lua, -2);
  lua_getfield(lua, library, "encode_sparse_array");
  lua_pushcclosure(lua, guard, 3);
  lua_setfield(lua, library, name);
}

int new_json_library(lua_State* lua) {
  lua_pushcfunction(lua, luaopen_cjson);
  lua_call(lua, 0, 1);
  guard_function(lua, "encode", guarded_encode);
  guard_function(lua, "decode", guarded_decode);
  add_function(lua, "new", new_json_library);
  // Otherwise the buffer of the largest text would stay for good.
  lua_getfield(lua, -1, "encode_keep_buffer");
  lua_pushboolean(lua, 0);
  lua_call(lua, 1, 0);
  return 1;
}

}  // namespace

void push_json_library(lua_State* lua) { new_json_library(lua); }

}  // namespace venn::scripting
