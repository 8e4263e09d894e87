#include <algorithm>
#include <bit>
#include <optional>

#include "venn/scripting/libraries/bounded_text.h"
#include "venn/scripting/libraries/libraries.h"

// Lua's `struct` library, which packs values by a format such as ">I4c0s".
namespace venn::scripting {
namespace {

struct StructField {
  char code;
  size_t size;  // 0 for "s" and "c0", whose data decides
  size_t padding;
  bool big_endian;

  bool is_text() const { return code == 'c' || code == 's'; }
  // Which byte of a number, counting from the least significant, lies at this position.
  size_t significance(size_t position) const { return big_endian ? size - 1 - position : position; }
};

class StructFormat {
 public:
  explicit StructFormat(lua_State* lua) : lua_(lua), rest_(luaL_checkstring(lua, 1)) {}

  // The next field, for data that has reached `offset`.
  std::optional<StructField> next(size_t offset) {
    while (!rest_.empty()) {
      const char code = rest_[0];
      rest_.remove_prefix(1);
      if (code == '<' || code == '>') {
        big_endian_ = code == '>';
      } else if (code == '!') {
        take_alignment();
      } else if (code != ' ') {
        const size_t size = size_of(code);
        const size_t alignment = size == 0 || code == 'c' ? 1 : std::min(size, max_alignment_);
        return StructField{code, size, -offset & (alignment - 1), big_endian_};
      }
    }
    return {};
  }

 private:
  size_t take_number(size_t otherwise) {
    if (rest_.empty() || !is_digit(rest_[0])) return otherwise;
    size_t number = 0;
    for (; !rest_.empty() && is_digit(rest_[0]); rest_.remove_prefix(1)) {
      number = (number * 10) + static_cast<size_t>(rest_[0] - '0');
      if (number > INT32_MAX) raise_here(lua_, "integral size overflow");
    }
    return number;
  }

  void take_alignment() {
    max_alignment_ = take_number(8);
    if (!std::has_single_bit(max_alignment_))
      raise_here(lua_, "alignment " + std::to_string(max_alignment_) + " is not a power of 2");
  }

  size_t size_of(char code) {
    const auto is_one_of = [code](std::string_view codes) {
      return codes.find(code) != std::string_view::npos;
    };
    if (is_one_of("bBx")) return 1;
    if (is_one_of("hH")) return 2;
    if (is_one_of("lLTd")) return 8;
    if (code == 'f') return 4;
    if (code == 's') return 0;
    if (code == 'c') return take_number(1);
    if (!is_one_of("iI"))
      luaL_argerror(lua_, 1, lua_pushfstring(lua_, "invalid format option '%c'", code));
    const size_t size = take_number(4);
    if (size > 32)
      raise_here(lua_, "integral size " + std::to_string(size) + " is larger than limit of 32");
    return size;
  }

  lua_State* lua_;
  std::string_view rest_;
  size_t max_alignment_ = 1;
  bool big_endian_ = false;
};

uint64_t number_to_bits(double number, char code) {
  if (code == 'f') return std::bit_cast<uint32_t>(static_cast<float>(number));
  if (code == 'd') return std::bit_cast<uint64_t>(number);
  if (number >= 0x1p63 && number < 0x1p64) return static_cast<uint64_t>(number);
  return static_cast<uint64_t>(truncate_number(number));
}

double bits_to_number(uint64_t bits, const StructField& field) {
  if (field.code == 'f') return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (field.code == 'd') return std::bit_cast<double>(bits);
  const bool is_signed = field.code == to_lower(field.code);
  if (!is_signed || field.size == 0) return static_cast<double>(bits);
  const size_t unused_bits = 64 - (8 * std::min<size_t>(field.size, 8));
  return static_cast<double>(static_cast<int64_t>(bits << unused_bits) >> unused_bits);
}

void pack_struct_field(lua_State* lua, int argument, const StructField& field, BoundedText& out) {
  if (field.is_text()) {
    const std::string_view text = text_argument(lua, argument);
    // The library counts one too many in this message, and scripts' tests may quote it.
    if (text.size() < field.size) luaL_argerror(lua, argument + 1, "string too short");
    out.append(field.size == 0 ? text : text.substr(0, field.size));
    if (field.code == 's') out.append(1, '\0');
    return;
  }
  const uint64_t bits = number_to_bits(luaL_checknumber(lua, argument), field.code);
  for (size_t i = 0; i < field.size; ++i) {
    const size_t byte = field.significance(i);
    out.append(1, static_cast<char>(byte < 8 ? bits >> (8 * byte) : 0));
  }
}

int struct_pack(lua_State* lua) {
  StructFormat format(lua);
  BoundedText out(lua);
  lua_pushnil(lua);  // so that an error calls a missing argument nil, as on Redis
  int argument = 2;
  while (const auto field = format.next(out.size())) {
    out.append(field->padding, '\0');
    field->code == 'x' ? out.append(1, '\0') : pack_struct_field(lua, argument++, *field, out);
  }
  out.push();
  return 1;
}

// Pushes the field that begins `data`, and returns how many bytes it took.
size_t unpack_struct_field(lua_State* lua, const StructField& field, std::string_view data,
                           int first_result) {
  if (field.code == 's') {
    const size_t end = data.find('\0');
    if (end == std::string_view::npos) raise_here(lua, "unfinished string in data");
    push_text(lua, data.substr(0, end));
    return end + 1;
  }
  if (field.code == 'c') {
    size_t size = field.size;
    if (size == 0) {  // The value before it is its size, and not a result.
      if (lua_gettop(lua) < first_result || lua_isnumber(lua, -1) == 0)
        raise_here(lua, "format 'c0' needs a previous size");
      size = static_cast<size_t>(truncate_number(lua_tonumber(lua, -1)));
      lua_pop(lua, 1);
      if (size > data.size()) luaL_argerror(lua, 2, "data string too short");
    }
    push_text(lua, data.substr(0, size));
    return size;
  }
  uint64_t bits = 0;
  for (size_t i = 0; i < field.size; ++i) {
    const size_t byte = field.significance(i);
    if (byte < 8) bits |= uint64_t{static_cast<uint8_t>(data[i])} << (8 * byte);
  }
  if (field.code != 'x') lua_pushnumber(lua, bits_to_number(bits, field));
  return field.size;
}

int struct_unpack(lua_State* lua) {
  StructFormat format(lua);
  const std::string_view data = text_argument(lua, 2);
  const lua_Integer start = luaL_optinteger(lua, 3, 1);
  if (start < 1) luaL_argerror(lua, 3, "offset must be 1 or greater");
  auto offset = static_cast<size_t>(start - 1);
  const int first_result = lua_gettop(lua) + 1;
  while (const auto field = format.next(offset)) {
    offset += field->padding;
    if (offset + field->size > data.size()) luaL_argerror(lua, 2, "data string too short");
    luaL_checkstack(lua, 2, "too many results");
    offset += unpack_struct_field(lua, *field, data.substr(offset), first_result);
  }
  lua_pushnumber(lua, static_cast<double>(offset + 1));
  return lua_gettop(lua) - first_result + 1;
}

int struct_size(lua_State* lua) {
  StructFormat format(lua);
  size_t size = 0;
  while (const auto field = format.next(size)) {
    if (field->is_text() && field->size == 0) {
      luaL_argerror(
          lua, 1,
          field->code == 's' ? "option 's' has no fixed size" : "option 'c0' has no fixed size");
    }
    size += field->padding + field->size;
  }
  lua_pushnumber(lua, static_cast<double>(size));
  return 1;
}

}  // namespace

void push_struct_library(lua_State* lua) {
  lua_newtable(lua);
  add_function(lua, "pack", struct_pack);
  add_function(lua, "unpack", struct_unpack);
  add_function(lua, "size", struct_size);
}

}  // namespace venn::scripting
