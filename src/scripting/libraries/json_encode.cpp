#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "venn/scripting/libraries/bounded_text.h"
#include "venn/scripting/libraries/json.h"

// Writes what Redis's cjson writes. lua-cjson's encoder cannot: it knows no marked arrays, and it
// builds its text outside the script's limit, and ends the process if it cannot have the memory.
namespace venn::scripting {
namespace {

class JsonEncoder {
 public:
  explicit JsonEncoder(lua_State* lua) : lua_(lua), out_(lua) {}

  void write_top(int depth) {
    const int type = lua_type(lua_, -1);
    if (type == LUA_TSTRING) {
      write_string(text_at(lua_, -1));
    } else if (type == LUA_TNUMBER) {
      write_number(lua_tonumber(lua_, -1));
    } else if (type == LUA_TBOOLEAN) {
      out_.append(lua_toboolean(lua_, -1) != 0 ? "true" : "false");
    } else if (type == LUA_TTABLE) {
      write_table(depth + 1);
    } else if (type == LUA_TNIL || type == LUA_TLIGHTUSERDATA) {  // the only one is cjson.null
      out_.append("null");
    } else {
      refuse(type, "type not supported");
    }
  }

  void push() const { out_.push(); }

 private:
  [[noreturn]] void refuse(int type, const char* why) const {
    raise_here(lua_, fmt::format("Cannot serialise {}: {}", lua_typename(lua_, type), why));
  }

  void push_option(const char* name, int values) const {
    luaL_checkstack(lua_, values, "Cannot serialise, excessive nesting");
    lua_getfield(lua_, kCjsonTable, name);
    lua_call(lua_, 0, values);
  }

  // None of these options can be 0, which stands for one that has not been needed yet.
  int option(const char* name, int& known) const {
    if (known == 0) {
      push_option(name, 1);
      known = static_cast<int>(lua_tointeger(lua_, -1));
      lua_pop(lua_, 1);
    }
    return known;
  }

  void write_string(std::string_view text) {
    constexpr std::string_view kEscaped = "\"\\/\b\f\n\r\t";
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    const auto needs_escape = [](unsigned char c) {
      return c < ' ' || c == '"' || c == '\\' || c == '/' || c == 0x7f;
    };
    out_.append(1, '"');
    while (true) {
      const auto plain =
          static_cast<size_t>(std::ranges::find_if(text, needs_escape) - text.begin());
      out_.append(text.substr(0, plain));
      if (plain == text.size()) break;
      const size_t letter = kEscaped.find(text[plain]);
      out_.append(letter != std::string_view::npos ? std::string{'\\', kLetters[letter]}
                                                   : fmt::format("\\u{:04x}", int{text[plain]}));
      text.remove_prefix(plain + 1);
    }
    out_.append(1, '"');
  }

  void write_number(double number) {
    if (!std::isfinite(number)) {
      push_option("encode_invalid_numbers", 1);
      if (lua_toboolean(lua_, -1) == 0) refuse(LUA_TNUMBER, "must not be NaN or Inf");
      const bool as_null = lua_type(lua_, -1) == LUA_TSTRING;
      lua_pop(lua_, 1);
      if (as_null || std::isnan(number)) {
        out_.append(as_null ? "null" : "nan");
        return;
      }
    }
    std::array<char, 32> digits;
    const auto written =
        std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general,
                      option("encode_number_precision", precision_));
    out_.append({digits.data(), written.ptr});
  }

  void write_table(int depth) {
    // Whatever the option says, the C stack must hold it.
    constexpr int kMaxJsonDepth = 1000;
    if (depth > std::min(kMaxJsonDepth, option("encode_max_depth", max_depth_)))
      raise_here(lua_, "Cannot serialise, excessive nesting (" + std::to_string(depth) + ")");
    luaL_checkstack(lua_, 3, "Cannot serialise, excessive nesting");
    const std::optional<int> length =
        is_marked() ? static_cast<int>(lua_objlen(lua_, -1)) : length_as_array();
    length ? write_array(*length, depth) : write_object(depth);
  }

  bool is_marked() const {
    if (lua_getmetatable(lua_, -1) == 0) return false;
    lua_getfield(lua_, -1, kJsonArrayMark);
    const bool has_mark = lua_toboolean(lua_, -1) != 0;
    lua_pop(lua_, 2);
    return has_mark;
  }

  // Its last index, if it has indexes and no other keys, and not too many gaps.
  std::optional<int> length_as_array() const {
    int64_t count = 0;
    double last = 0;
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1), ++count) {
      const double key = lua_type(lua_, -2) == LUA_TNUMBER ? lua_tonumber(lua_, -2) : 0;
      if (key < 1 || key != std::floor(key)) {
        lua_pop(lua_, 2);
        return {};
      }
      last = std::max(last, key);
    }
    if (count == 0 || last > INT32_MAX) return {};
    const auto length = static_cast<int>(last);
    if (length != count && is_too_sparse(length, count)) return {};
    return length;
  }

  bool is_too_sparse(int length, int64_t count) const {
    push_option("encode_sparse_array", 3);
    const bool converts = lua_toboolean(lua_, -3) != 0;
    const lua_Integer ratio = lua_tointeger(lua_, -2);
    const lua_Integer always_dense = lua_tointeger(lua_, -1);
    lua_pop(lua_, 3);
    if (ratio == 0 || length <= std::max(count * ratio, always_dense)) return false;
    if (!converts) refuse(LUA_TTABLE, "excessively sparse array");
    return true;
  }

  void write_array(int length, int depth) {
    out_.append(1, '[');
    for (int i = 0; i < length; ++i) {
      if (i > 0) out_.append(1, ',');
      lua_rawgeti(lua_, -1, i + 1);
      write_top(depth);
      lua_pop(lua_, 1);
    }
    out_.append(1, ']');
  }

  void write_object(int depth) {
    out_.append(1, '{');
    const size_t start = out_.size();
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
      if (out_.size() != start) out_.append(1, ',');
      write_key();
      out_.append(1, ':');
      write_top(depth);
    }
    out_.append(1, '}');
  }

  void write_key() {
    const int type = lua_type(lua_, -2);
    if (type == LUA_TSTRING) {
      write_string(text_at(lua_, -2));
      return;
    }
    if (type != LUA_TNUMBER) refuse(type, "table key must be a number or string");
    out_.append(1, '"');
    write_number(lua_tonumber(lua_, -2));
    out_.append(1, '"');
  }

  lua_State* lua_;
  BoundedText out_;
  int precision_ = 0;
  int max_depth_ = 0;
};

}  // namespace

int json_encode(lua_State* lua) {
  if (lua_gettop(lua) != 1) luaL_argerror(lua, 1, "expected 1 argument");
  JsonEncoder encoder(lua);
  encoder.write_top(0);
  encoder.push();
  return 1;
}

}  // namespace venn::scripting
