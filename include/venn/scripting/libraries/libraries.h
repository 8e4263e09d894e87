#pragma once

#include <cstdint>
#include <random>
#include <string_view>
#include <vector>

#include "venn/scripting/host.h"
#include "venn/scripting/lua.h"

// The libraries of a script. An `open_` function sets globals, and a `push_` one pushes a table.
namespace venn::scripting {

// The state behind the `redis` table.
struct Bridge {
  Host* host = nullptr;
  CallOptions options;
  std::vector<std::string_view> words;
};

void push_redis_library(lua_State* lua, Bridge& bridge);
void push_json_library(lua_State* lua);
void push_message_pack_library(lua_State* lua);
void push_struct_library(lua_State* lua);

// POSIX's lrand48, so that a seed gives the numbers that it gives on Redis.
class ScriptRandom {
 public:
  void seed(uint32_t seed) { engine_.seed((uint64_t{seed} << 16) | 0x330E); }
  // In [0, 1).
  double next() { return static_cast<double>((engine_() >> 17) % INT32_MAX) / INT32_MAX; }

 private:
  std::linear_congruential_engine<uint64_t, 0x5DEECE66D, 0xB, uint64_t{1} << 48> engine_{
      0x1234ABCD330E};
};

// Replaces `random` and `randomseed` in the table on top.
void add_random_functions(lua_State* lua, ScriptRandom& random);

// The global functions, and `coroutine`.
void open_base_library(lua_State* lua, DeprecatedApi deprecated);
// After it: `string`, `table`, `math`, `os` and `bit`.
void open_standard_libraries(lua_State* lua, ScriptRandom& random);

}  // namespace venn::scripting
