#include <algorithm>
#include <charconv>

#include "venn/scripting/conversions.h"

namespace venn::scripting {
namespace {

// The server wrote these bytes itself, so they are whole and well formed.
class ReplyReader {
 public:
  ReplyReader(lua_State* lua, std::string_view resp) : lua_(lua), rest_(resp) {}

  void push_next() {
    const char type = rest_[0];
    const std::string_view line = take(rest_.find('\r')).substr(1);
    switch (type) {
      case ':':
        lua_pushnumber(lua_, static_cast<double>(read<int64_t>(line)));
        break;
      case '$':
        line == "-1" ? lua_pushboolean(lua_, 0) : push_text(lua_, take(read<size_t>(line)));
        break;
      case '*':
        line == "-1" ? lua_pushboolean(lua_, 0) : push_array(read<int>(line));
        break;
      case '+':
        push_text(lua_, line);
        wrap_in_table(lua_, "ok");
        break;
      case '-':
        push_error_table(lua_, line);
        lua_pushboolean(lua_, 1);
        lua_setfield(lua_, -2, kCountedField);
        break;
      case '~':
        push_set(read<int>(line));
        break;
      case '%':
        push_map(read<int>(line));
        break;
      case ',':
        lua_pushnumber(lua_, read<double>(line));
        wrap_in_table(lua_, "double");
        break;
      case '=':
        push_verbatim(take(read<size_t>(line)));
        break;
      default:
        lua_pushnil(lua_);
        break;
    }
  }

 private:
  template <typename Number>
  static Number read(std::string_view text) {
    Number number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
  }

  // Skips the line end that follows.
  std::string_view take(size_t size) {
    const std::string_view text = rest_.substr(0, size);
    rest_.remove_prefix(size + 2);
    return text;
  }

  // Fields get no room in advance: a table that has grown to its size has another order.
  void push_table(int elements) {
    luaL_checkstack(lua_, 4, "reply is nested too deeply");
    lua_createtable(lua_, elements, 0);
  }

  void push_array(int count) {
    push_table(count);
    for (int i = 1; i <= count; ++i) {
      push_next();
      lua_rawseti(lua_, -2, i);
    }
  }

  void push_set(int count) {
    push_table(0);
    for (int i = 0; i < count; ++i) {
      push_next();
      lua_pushboolean(lua_, 1);
      lua_rawset(lua_, -3);
    }
    wrap_in_table(lua_, "set");
  }

  void push_map(int count) {
    push_table(0);
    for (int i = 0; i < count; ++i) {
      push_next();
      push_next();
      lua_rawset(lua_, -3);
    }
    wrap_in_table(lua_, "map");
  }

  // The text is "txt:" or another format, then the string.
  void push_verbatim(std::string_view text) {
    push_text(lua_, text.substr(0, 3));
    wrap_in_table(lua_, "format");
    push_text(lua_, text.substr(4));
    lua_setfield(lua_, -2, "string");
    wrap_in_table(lua_, "verbatim_string");
  }

  lua_State* lua_;
  std::string_view rest_;
};

}  // namespace

void push_reply(lua_State* lua, std::string_view resp) { ReplyReader(lua, resp).push_next(); }

void push_error_table(lua_State* lua, std::string_view message) {
  const size_t space = message.find(' ');
  const bool has_code = space != std::string_view::npos;
  std::string text(has_code ? message.substr(0, space + 1) : "ERR ");
  if (has_code) message.remove_prefix(space + 1);
  message.remove_prefix(std::min(message.find_first_not_of("\r\n"), message.size()));
  text += without_final_line_breaks(message);
  push_text(lua, text);
  wrap_in_table(lua, "err");
}

}  // namespace venn::scripting
