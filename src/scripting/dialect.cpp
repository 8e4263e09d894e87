#include "venn/scripting/dialect.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "venn/core/text.h"

namespace venn::scripting {
namespace {

bool is_name_character(char c) {
  const bool is_letter = to_lower(c) >= 'a' && to_lower(c) <= 'z';
  return is_letter || is_digit(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

// Copies source token by token, keeping every line where it is, with three changes:
// - An escape that Lua 5.1 does not know, as in "\.", stands for its character. LuaJIT refuses it.
// - Numbers such as 1LL and 2i, for which LuaJIT would open its FFI, are made malformed.
//   Others end where Lua 5.1 ends them, as in 1e3.."s".
// - `return f()` in the script's body and `return redis.call()` anywhere cease to be tail calls.
//   LuaJIT drops the frame of a tail call, and with it the line that an error must name.
class Translator {
 public:
  explicit Translator(std::string_view source) : rest_(source) { out_.reserve(source.size()); }

  std::string translate() && {
    while (!rest_.empty()) token();
    return std::move(out_);
  }

 private:
  void token() {
    const char first = rest_[0];
    if (is_space(first)) {
      copy(1);
      return;
    }
    if (rest_.starts_with("--")) {
      comment();
      return;
    }
    const bool follows_return = std::exchange(after_return_, false);
    if (first == '"' || first == '\'') {
      quoted(first);
      return;
    }
    if (is_digit(first)) {
      number();
      return;
    }
    if (is_name_character(first)) {
      word(follows_return);
      return;
    }
    if (!long_bracket()) copy(1);
  }

  void comment() {
    copy(2);
    if (!long_bracket()) copy(rest_.find_first_of("\r\n"));
  }

  // Copies [[text]] or [==[text]==], if that comes next.
  bool long_bracket() {
    if (!rest_.starts_with('[')) return false;
    const size_t second = rest_.find_first_not_of('=', 1);
    if (second == std::string_view::npos || rest_[second] != '[') return false;
    const std::string closing = "]" + std::string(second - 1, '=') + "]";
    copy(rest_.find(closing, second));
    copy(closing.size());
    return true;
  }

  void quoted(char quote_mark) {
    constexpr std::string_view kKnownEscapes = "abfnrtv\\\"'\r\n0123456789";
    copy(1);
    while (!rest_.empty() && rest_[0] != quote_mark) {
      if (rest_[0] != '\\' || rest_.size() == 1) {
        copy(1);
      } else if (kKnownEscapes.find(rest_[1]) != std::string_view::npos) {
        copy(2);
      } else {
        rest_.remove_prefix(1);
      }
    }
    copy(1);
  }

  // Digits and points, perhaps the sign of an exponent, and then letters and digits.
  void number() {
    out_ += take_while([](char c) { return is_digit(c) || c == '.'; });
    const std::string exponent = lowercase(rest_.substr(0, 2));
    if (exponent == "e+" || exponent == "e-") copy(2);
    const std::string_view tail = take_while(is_name_character);
    const auto is_suffix = [](char c) { return to_lower(c) == 'l' || to_lower(c) == 'i'; };
    out_ += tail;
    if (std::ranges::any_of(tail, is_suffix)) out_ += '_';
    if (rest_.starts_with('.')) out_ += ' ';
  }

  void word(bool follows_return) {
    const std::string_view name = take_while(is_name_character);
    const bool ends_block = name == "end" || name == "else" || name == "elseif" || name == "until";
    // Only the first result counts in these places, so cutting off the others changes nothing.
    const bool takes_one_result = open_functions_ == 0 || name == "redis" || name == "server";
    if (follows_return && !ends_block && takes_one_result) out_ += "nil or ";
    out_ += name;

    after_return_ = name == "return";
    if (name == "function" || name == "do" || name == "if") {
      block_is_function_.push_back(name == "function");
      if (name == "function") ++open_functions_;
    } else if (name == "end" && !block_is_function_.empty()) {
      if (block_is_function_.back()) --open_functions_;
      block_is_function_.pop_back();
    }
  }

  std::string_view take_while(bool (*belongs)(char)) {
    const std::string_view text(rest_.begin(), std::ranges::find_if_not(rest_, belongs));
    rest_.remove_prefix(text.size());
    return text;
  }

  void copy(size_t count) {
    const std::string_view text = rest_.substr(0, count);
    out_ += text;
    rest_.remove_prefix(text.size());
  }

  std::string_view rest_;
  std::string out_;
  std::vector<bool> block_is_function_;
  size_t open_functions_ = 0;
  bool after_return_ = false;
};

}  // namespace

bool load_source(lua_State* lua, std::string_view source, const char* chunk_name) {
  // LuaJIT would skip a first line that begins with '#', and take what follows for the start.
  const std::string text = " " + Translator(source).translate();
  return luaL_loadbufferx(lua, text.data(), text.size(), chunk_name, "t") == 0;
}

}  // namespace venn::scripting
