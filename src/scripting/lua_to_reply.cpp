#include <algorithm>

#include "venn/core/floats.h"
#include "venn/scripting/conversions.h"

namespace venn::scripting {
namespace {

// Each level takes up to four of the 8,000 slots that Lua gives a C function.
constexpr int kMaxReplyDepth = 1000;

class ValueWriter {
 public:
  ValueWriter(lua_State* lua, Reply& reply, Host& host, int script_protocol)
      : lua_(lua), reply_(reply), host_(host), script_protocol_(script_protocol) {}

  void write_top() {
    switch (lua_type(lua_, -1)) {
      case LUA_TNUMBER:
        reply_.integer(truncate_number(lua_tonumber(lua_, -1)));
        break;
      case LUA_TSTRING:
        reply_.bulk(text_at(lua_, -1));
        break;
      case LUA_TBOOLEAN:
        write_boolean(lua_toboolean(lua_, -1) != 0);
        break;
      case LUA_TTABLE:
        write_table();
        break;
      default:
        reply_.null();
        break;
    }
  }

 private:
  void write_boolean(bool value) {
    if (script_protocol_ == 3) {
      reply_.boolean(value);
      return;
    }
    value ? reply_.integer(1) : reply_.null();
  }

  void write_table() {
    // A table may hold itself, or one table many times over.
    if (reply_.room() == 0) throw ReplyTooLarge();
    if (depth_ == kMaxReplyDepth || lua_checkstack(lua_, 5) == 0) {
      host_.reply_error("ERR reached lua stack limit", false);
      return;
    }
    const int table = lua_gettop(lua_);
    ++depth_;
    if (!write_typed(table)) write_array(table);
    --depth_;
    lua_settop(lua_, table);
  }

  // Leaves the field on top if it has that type.
  bool has(int table, std::string_view field, int type) {
    if (push_raw_field(lua_, table, field) == type) return true;
    lua_pop(lua_, 1);
    return false;
  }

  // For the tables that stand for a reply of some other type than an array. As in Redis, an error
  // or a status ends at a zero byte.
  bool write_typed(int table) {
    if (has(table, "err", LUA_TSTRING)) {
      host_.reply_error(without_final_line_breaks(lua_tostring(lua_, -1)),
                        is_counted_error(lua_, table));
    } else if (has(table, "ok", LUA_TSTRING)) {
      reply_.status(lua_tostring(lua_, -1));
    } else if (has(table, "double", LUA_TNUMBER)) {
      reply_.real(format_double(lua_tonumber(lua_, -1)));
    } else if (has(table, "big_number", LUA_TSTRING)) {
      std::string digits(text_at(lua_, -1));
      std::ranges::replace_if(digits, [](char c) { return c == '\r' || c == '\n'; }, ' ');
      reply_.big_number(digits);
    } else if (has(table, "verbatim_string", LUA_TTABLE) && has(-1, "format", LUA_TSTRING) &&
               has(-2, "string", LUA_TSTRING)) {
      reply_.verbatim(text_at(lua_, -1), text_at(lua_, -2));
    } else if (has(table, "map", LUA_TTABLE)) {
      reply_.map(count_fields());
      write_fields(true);
    } else if (has(table, "set", LUA_TTABLE)) {
      reply_.set(count_fields());
      write_fields(false);
    } else {
      return false;
    }
    return true;
  }

  size_t count_fields() {
    size_t count = 0;
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) ++count;
    return count;
  }

  void write_fields(bool with_values) {
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
      lua_pushvalue(lua_, -2);
      write_top();
      lua_pop(lua_, 1);
      if (with_values) write_top();
    }
  }

  bool has_element(int table, int index) {
    lua_rawgeti(lua_, table, index);
    const bool found = !lua_isnil(lua_, -1);
    lua_pop(lua_, 1);
    return found;
  }

  // An array ends at its first nil, which Lua's own length need not find.
  void write_array(int table) {
    int count = 0;
    while (has_element(table, count + 1)) ++count;
    reply_.array(static_cast<size_t>(count));
    for (int i = 1; i <= count; ++i) {
      lua_rawgeti(lua_, table, i);
      write_top();
      lua_pop(lua_, 1);
    }
  }

  lua_State* lua_;
  Reply& reply_;
  Host& host_;
  int script_protocol_;
  int depth_ = 0;
};

}  // namespace

bool is_counted_error(lua_State* lua, int table) {
  const bool is_counted =
      push_raw_field(lua, table, kCountedField) == LUA_TBOOLEAN && lua_toboolean(lua, -1) != 0;
  lua_pop(lua, 1);
  return is_counted;
}

void write_value(lua_State* lua, Reply& reply, Host& host, int script_protocol) {
  ValueWriter(lua, reply, host, script_protocol).write_top();
}

}  // namespace venn::scripting
