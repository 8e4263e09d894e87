#include <algorithm>
#include <cmath>
#include <limits>

#include <msgpuck.h>

#include "venn/scripting/libraries/bounded_text.h"
#include "venn/scripting/libraries/libraries.h"

namespace venn::scripting {
namespace {

// A type byte and the longest number that can follow it.
using PackHeader = std::array<char, 9>;

class Packer {
 public:
  explicit Packer(lua_State* lua) : lua_(lua), out_(lua) {}

  void pack(int index, int depth) {
    // Deeper tables become nil, which also ends a table that holds itself.
    constexpr int kMaxPackDepth = 16;
    const int type = lua_type(lua_, index);
    if (type == LUA_TSTRING) {
      const std::string_view text = text_at(lua_, index);
      put(mp_encode_strl, static_cast<uint32_t>(text.size()));
      out_.append(text);
    } else if (type == LUA_TNUMBER) {
      pack_number(lua_tonumber(lua_, index));
    } else if (type == LUA_TBOOLEAN) {
      put(mp_encode_bool, lua_toboolean(lua_, index) != 0);
    } else if (type == LUA_TTABLE && depth < kMaxPackDepth) {
      pack_table(index, depth + 1);
    } else {
      put(mp_encode_nil);
    }
  }

  void push() const { out_.push(); }

 private:
  template <typename Encode, typename... Values>
  void put(Encode encode, Values... values) {
    PackHeader header;
    out_.append({header.data(), encode(header.data(), values...)});
  }

  void pack_number(double number) {
    const int64_t whole = truncate_number(number);
    const bool in_float_range = std::abs(number) <= std::numeric_limits<float>::max();
    if (static_cast<double>(whole) == number) {
      whole < 0 ? put(mp_encode_int, whole) : put(mp_encode_uint, static_cast<uint64_t>(whole));
    } else if (std::isinf(number) || (in_float_range && static_cast<float>(number) == number)) {
      put(mp_encode_float, static_cast<float>(number));
    } else {
      put(mp_encode_double, number);
    }
  }

  void pack_table(int table, int depth) {
    luaL_checkstack(lua_, 3, "table is nested too deeply");
    uint32_t count = 0;
    double last_index = 0;
    bool has_only_indexes = true;
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) {
      const double key = lua_type(lua_, -2) == LUA_TNUMBER ? lua_tonumber(lua_, -2) : 0;
      has_only_indexes = has_only_indexes && key >= 1 && key == std::floor(key);
      last_index = std::max(last_index, key);
      ++count;
    }
    has_only_indexes&& last_index == count ? pack_array(table, count, depth)
                                           : pack_map(table, count, depth);
  }

  void pack_array(int table, uint32_t count, int depth) {
    put(mp_encode_array, count);
    for (uint32_t i = 1; i <= count; ++i) {
      lua_rawgeti(lua_, table, static_cast<int>(i));
      pack(lua_gettop(lua_), depth);
      lua_pop(lua_, 1);
    }
  }

  void pack_map(int table, uint32_t count, int depth) {
    put(mp_encode_map, count);
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) {
      pack(lua_gettop(lua_) - 1, depth);
      pack(lua_gettop(lua_), depth);
    }
  }

  lua_State* lua_;
  BoundedText out_;
};

class Unpacker {
 public:
  Unpacker(lua_State* lua, std::string_view bytes) : lua_(lua), rest_(bytes) {}

  size_t left() const { return rest_.size(); }

  // Every open table takes a slot, so Lua's limit on slots bounds the recursion too.
  void push_next() {
    luaL_checkstack(lua_, 2,
                    "too many return values at once; use unpack_one or unpack_limit instead.");
    if (rest_.empty()) take(1);
    switch (mp_typeof(rest_[0])) {
      case MP_NIL:
        take(1);
        lua_pushnil(lua_);
        break;
      case MP_BOOL:
        lua_pushboolean(lua_, get(mp_decode_bool) ? 1 : 0);
        break;
      case MP_UINT:  // Redis takes it as signed.
        lua_pushnumber(lua_, static_cast<double>(static_cast<int64_t>(get(mp_decode_uint))));
        break;
      case MP_INT:
        lua_pushnumber(lua_, static_cast<double>(get(mp_decode_int)));
        break;
      case MP_FLOAT:
        lua_pushnumber(lua_, get(mp_decode_float));
        break;
      case MP_DOUBLE:
        lua_pushnumber(lua_, get(mp_decode_double));
        break;
      case MP_STR:
        push_text(lua_, take(get(mp_decode_strl)));
        break;
      case MP_ARRAY:
        push_table(get(mp_decode_array), false);
        break;
      case MP_MAP:
        push_table(get(mp_decode_map), true);
        break;
      default:
        raise_here(lua_, "Bad data format in input.");
    }
  }

 private:
  std::string_view take(size_t count) {
    if (count > rest_.size()) raise_here(lua_, "Missing bytes in input.");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  // The decoders trust their input to be whole, so they read a padded copy.
  template <typename Result>
  Result get(Result (*decode)(const char**)) {
    PackHeader header{};
    rest_.copy(header.data(), header.size());
    const char* end = header.data();
    const Result result = decode(&end);
    take(static_cast<size_t>(end - header.data()));
    return result;
  }

  void push_table(uint32_t count, bool has_keys) {
    lua_newtable(lua_);
    for (uint32_t i = 0; i < count; ++i) {
      has_keys ? push_next() : lua_pushnumber(lua_, i + 1);
      push_next();
      lua_rawset(lua_, -3);
    }
  }

  lua_State* lua_;
  std::string_view rest_;
};

int message_pack(lua_State* lua) {
  const int count = lua_gettop(lua);
  if (count == 0) luaL_argerror(lua, 0, "MessagePack pack needs input.");
  Packer packer(lua);
  for (int i = 1; i <= count; ++i) packer.pack(i, 0);
  packer.push();
  return 1;
}

int message_unpack(lua_State* lua) {
  Unpacker unpacker(lua, text_argument(lua, 1));
  int count = 0;
  for (; unpacker.left() > 0; ++count) unpacker.push_next();
  return count;
}

// Returns the offset of what follows, or -1 at the end, and then up to `limit` values.
int unpack_some(lua_State* lua, lua_Integer limit, lua_Integer offset) {
  const std::string_view bytes = text_argument(lua, 1);
  if (limit == 0 && offset == 0) return message_unpack(lua);
  if (limit < 0 || offset < 0) {
    raise_here(lua, "Invalid request to unpack with offset of " + std::to_string(offset) +
                        " and limit of " + std::to_string(limit) + ".");
  }
  if (offset > std::ssize(bytes)) {
    raise_here(lua, "Start offset " + std::to_string(offset) + " greater than input length " +
                        std::to_string(bytes.size()) + ".");
  }
  Unpacker unpacker(lua, bytes.substr(static_cast<size_t>(offset)));
  int count = 0;
  for (; count < limit && unpacker.left() > 0; ++count) unpacker.push_next();
  const auto next = static_cast<lua_Integer>(bytes.size() - unpacker.left());
  lua_pushinteger(lua, unpacker.left() == 0 ? -1 : next);
  lua_insert(lua, -count - 1);
  return count + 1;
}

int message_unpack_one(lua_State* lua) { return unpack_some(lua, 1, luaL_optinteger(lua, 2, 0)); }

int message_unpack_limit(lua_State* lua) {
  return unpack_some(lua, luaL_checkinteger(lua, 2), luaL_optinteger(lua, 3, 0));
}

}  // namespace

void push_message_pack_library(lua_State* lua) {
  lua_newtable(lua);
  add_function(lua, "pack", message_pack);
  add_function(lua, "unpack", message_unpack);
  add_function(lua, "unpack_one", message_unpack_one);
  add_function(lua, "unpack_limit", message_unpack_limit);
  push_text(lua, "cmsgpack");
  lua_setfield(lua, -2, "_NAME");
  push_text(lua, "lua-cmsgpack 0.4.0");  // the version whose behaviour this has
  lua_setfield(lua, -2, "_VERSION");
}

}  // namespace venn::scripting
