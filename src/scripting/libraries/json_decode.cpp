#include "venn/scripting/libraries/bounded_text.h"
#include "venn/scripting/libraries/json.h"
#include "venn/scripting/lua_patches.h"

// lua-cjson parses. This keeps it within a script's memory, and adds the option that Redis added.
namespace venn::scripting {
namespace {

// Calls `visit` with the offset of each byte outside strings, and of each string's opening quote.
template <typename Visit>
void visit_structure(std::string_view json, const Visit& visit) {
  bool in_string = false;
  for (size_t i = 0; i < json.size(); ++i) {
    if (!in_string) visit(i);
    if (json[i] == '"') in_string = !in_string;
    if (json[i] == '\\' && in_string) ++i;
  }
}

// The library counts in an `int`, and loses its buffer if Lua runs out of memory under it.
void check_room_to_parse(lua_State* lua, std::string_view json) {
  constexpr size_t kMaxText = size_t{1} << 30;
  // The most that a table, a field, an element and a string take, while the table is growing.
  constexpr size_t kTable = 96;
  constexpr size_t kField = 120;
  constexpr size_t kElement = 32;
  constexpr size_t kString = 48;
  const size_t room = Machine::of(lua).memory_room();
  if (json.size() > kMaxText) raise_here(lua, "Cannot parse, the text is too large");
  if (json.size() <= room / (kField + 1)) return;
  size_t needed = json.size();
  visit_structure(json, [&](size_t i) {
    if (json[i] == '[' || json[i] == '{') needed += kTable;
    if (json[i] == ':') needed += kField;
    if (json[i] == ',') needed += kElement;
    if (json[i] == '"') needed += kString;
  });
  if (needed > room) raise_here(lua, "not enough memory");
}

// Pushes valid JSON with one more element in each array, so that none can be taken for an object.
void push_with_padded_arrays(lua_State* lua, std::string_view json) {
  BoundedText padded(lua);
  size_t copied = 0;
  visit_structure(json, [&](size_t i) {
    if (json[i] != ']') return;
    padded.append(json.substr(copied, i - copied));
    padded.append(json[json.find_last_not_of(" \t\r\n", i - 1)] == '[' ? "0" : ",0");
    copied = i;
  });
  padded.append(json.substr(copied));
  padded.push();
}

// Takes the padding off each array within the top value, and gives it the metatable.
void mark_padded_arrays(lua_State* lua, int metatable) {
  if (!lua_istable(lua, -1)) return;
  luaL_checkstack(lua, 3, "too many nested data structures");
  if (const size_t size = lua_objlen(lua, -1); size != 0) {
    lua_pushnil(lua);
    lua_rawseti(lua, -2, static_cast<int>(size));
    lua_pushvalue(lua, metatable);
    lua_setmetatable(lua, -2);
  }
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1))
    mark_padded_arrays(lua, metatable);
}

// The library's function finds its configuration as the first upvalue, so it can run in this frame,
// where its errors name the script's line.
void parse_argument(lua_State* lua) {
  if (lua_type(lua, 1) == LUA_TSTRING) check_room_to_parse(lua, text_at(lua, 1));
  lua_getfield(lua, kCjsonTable, "decode");
  const lua_CFunction parse = lua_tocfunction(lua, -1);
  lua_pop(lua, 1);
  parse(lua);
}

}  // namespace

int json_decode(lua_State* lua) {
  parse_argument(lua);
  lua_getfield(lua, kCjsonTable, kMarksArraysOption);
  const bool has_marks = lua_toboolean(lua, -1) != 0;
  lua_pop(lua, 1);
  if (!has_marks || !lua_istable(lua, -1)) return 1;

  push_with_padded_arrays(lua, text_at(lua, 1));
  lua_replace(lua, 1);
  lua_settop(lua, 1);
  parse_argument(lua);
  lua_pushboolean(lua, 1);
  wrap_in_table(lua, kJsonArrayMark);
  set_read_only(lua, -1);
  lua_replace(lua, 1);
  mark_padded_arrays(lua, 1);
  return 1;
}

}  // namespace venn::scripting
