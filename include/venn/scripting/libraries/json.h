#pragma once

#include "venn/scripting/lua.h"

// The two halves of `cjson`. Each is a closure over lua-cjson's configuration, and over that
// library's own table, whose functions report the options and which scripts never see.
namespace venn::scripting {

inline constexpr int kCjsonTable = lua_upvalueindex(2);
// The field of a metatable that makes its table an array, even when empty.
inline constexpr const char* kJsonArrayMark = "__is_cjson_array";
// Redis added this option, so its value is a field of that table, beside the library's functions.
inline constexpr const char* kMarksArraysOption = "decode_array_with_array_mt";

int json_encode(lua_State* lua);
int json_decode(lua_State* lua);

}  // namespace venn::scripting
