#pragma once

#include <string_view>

#include "venn/scripting/lua.h"

namespace venn::scripting {

// Lua's lexer counts in an `int`, which a longer text could overflow (CVE-2025-46819).
inline constexpr size_t kMaxChunkSize = size_t{256} << 20;

// Pushes `source` as a function and returns true, or pushes why it cannot. This is the only way
// in for code, and it takes no bytecode.
bool load_chunk(lua_State* lua, std::string_view source, const char* name);

}  // namespace venn::scripting
