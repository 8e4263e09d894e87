#include "venn/scripting/chunk.h"

#include <algorithm>
#include <string>
#include <utility>

namespace venn::scripting {
namespace {

struct ChunkReader {
  static const char* next_piece(lua_State* /*lua*/, void* self, size_t* size) {
    auto& reader = *static_cast<ChunkReader*>(self);
    // Lua knows bytecode by its first byte. After a space it is only a syntax error.
    const bool is_first = !std::exchange(reader.has_begun, true);
    const std::string_view piece = is_first ? " " : reader.source.substr(reader.taken, reader.step);
    if (!is_first) reader.taken += piece.size();
    *size = piece.size();
    return piece.data();
  }

  bool parse(lua_State* lua, const char* name) {
    // The parser holds the chunk's name where the collector does not look (CVE-2025-49844).
    lua_gc(lua, LUA_GCSTOP, 0);
    const int status = lua_load(lua, next_piece, this, name);
    lua_gc(lua, LUA_GCRESTART, 0);
    return status == 0;
  }

  std::string_view source;
  size_t step = SIZE_MAX;
  size_t taken = 0;
  bool has_begun = false;
};

bool is_nesting_error(lua_State* lua) {
  return text_at(lua, -1).ends_with("nesting of [[...]] is deprecated near '['");
}

// Makes [=[ ]=] of the long string or comment in which "[[" recurs at `inner`.
bool widen_brackets(std::string& source, size_t inner) {
  const size_t close = source.find("]]", inner);
  if (close == std::string::npos) return false;
  size_t open = source.rfind("[[", inner - 2);
  while (open > 0 && source[open - 1] == '[') --open;
  const auto signs = std::ranges::count(std::string_view(source).substr(open, close - open), '=');
  for (const size_t bracket : {close, open})
    source.insert(bracket + 1, static_cast<size_t>(signs) + 1, '=');
  return true;
}

// Debian's Lua refuses "[[" inside [[ ]], and Redis's does not. Given a byte at a time, the lexer
// shows where: it stops one byte further on. Each costs another parse, so their work is bounded.
bool parse_with_nested_brackets(lua_State* lua, std::string source, const char* name) {
  constexpr size_t kMaxBytesParsed = size_t{16} << 20;
  for (size_t parsed = source.size(); parsed <= kMaxBytesParsed; parsed += source.size()) {
    lua_pop(lua, 1);
    ChunkReader reader{source, 1};
    if (reader.parse(lua, name)) return true;
    if (!is_nesting_error(lua) || !widen_brackets(source, reader.taken - 3)) break;
  }
  return false;
}

}  // namespace

bool load_chunk(lua_State* lua, std::string_view source, const char* name) {
  if (source.size() > kMaxChunkSize) {
    push_text(lua, "chunk is larger than 256 MiB");
    return false;
  }
  if (ChunkReader{source}.parse(lua, name)) return true;
  return is_nesting_error(lua) && parse_with_nested_brackets(lua, std::string(source), name);
}

}  // namespace venn::scripting
