#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <lua.hpp>

// Lua's C API in this project's terms. Lua raises errors as C++ exceptions, so destructors run;
// but a `catch (...)` between a raise and its pcall would swallow it.
namespace venn::scripting {

// Empty unless the value is a string or a number. A number is turned into a string in place.
inline std::string_view text_at(lua_State* lua, int index) {
  size_t size = 0;
  const char* text = lua_tolstring(lua, index, &size);
  return {text, size};
}

inline std::string_view text_argument(lua_State* lua, int index) {
  size_t size = 0;
  const char* text = luaL_checklstring(lua, index, &size);
  return {text, size};
}

inline void push_text(lua_State* lua, std::string_view text) {
  lua_pushlstring(lua, text.data(), text.size());
}

// Pushes a table's field without running any metamethod, and returns its type.
inline int push_raw_field(lua_State* lua, int table, std::string_view name) {
  push_text(lua, name);
  lua_rawget(lua, table < 0 ? table - 1 : table);
  return lua_type(lua, -1);
}

// Replaces the top value with a table that has it as its one field.
inline void wrap_in_table(lua_State* lua, const char* field) {
  lua_createtable(lua, 0, 1);
  lua_insert(lua, -2);
  lua_setfield(lua, -2, field);
}

[[noreturn]] inline void raise_top(lua_State* lua) {
  lua_error(lua);
  __builtin_unreachable();
}

// Raises a message that begins with the caller's place, as Lua's own libraries do.
[[noreturn]] inline void raise_here(lua_State* lua, const std::string& message) {
  luaL_error(lua, "%s", message.c_str());
  __builtin_unreachable();
}

// The object that a C function was given as its first upvalue.
template <typename T>
T& bound(lua_State* lua) {
  return *static_cast<T*>(lua_touserdata(lua, lua_upvalueindex(1)));
}

// Replaces the top two values with a function that has them as its first two upvalues. An exception
// that leaves such a function becomes a Lua error.
void push_closure(lua_State* lua, lua_CFunction function);
// Pushes a function that is bound to `object`.
void push_function(lua_State* lua, lua_CFunction function, void* object = nullptr);
// Adds one to the table on top.
void add_function(lua_State* lua, const char* name, lua_CFunction function, void* object = nullptr);

// Puts `guard` in the place of a C function, which has no upvalues, in the table on top.
void guard_function(lua_State* lua, const char* name, lua_CFunction guard);
// Runs that function in its guard's frame, where its errors name it and the script's line.
inline int run_guarded(lua_State* lua) { return lua_tocfunction(lua, lua_upvalueindex(2))(lua); }

// Calls a library's `luaopen_` function, and leaves its table on top.
void open_library(lua_State* lua, lua_CFunction open);

// As x86-64 converts, and so as scripts have come to expect: the least integer if out of range.
inline int64_t truncate_number(double number) {
  return number >= -0x1p63 && number < 0x1p63 ? static_cast<int64_t>(number) : INT64_MIN;
}

}  // namespace venn::scripting
