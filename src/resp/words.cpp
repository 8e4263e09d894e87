#include "venn/resp/words.h"

#include <charconv>

#include "venn/core/text.h"

namespace venn {
namespace {

// `rest` starts just past a backslash, and is not empty.
char take_escape(std::string_view& rest) {
  unsigned byte = 0;
  if (rest.size() >= 3 && rest[0] == 'x' &&
      std::from_chars(&rest[1], rest.data() + 3, byte, 16).ptr == rest.data() + 3) {
    rest.remove_prefix(3);
    return static_cast<char>(byte);
  }
  const char escape = rest.front();
  rest.remove_prefix(1);
  const size_t control = std::string_view("nrtba").find(escape);
  return control == std::string_view::npos ? escape : std::string_view("\n\r\t\b\a")[control];
}

bool take_quoted(std::string_view& rest, char mark, char*& out) {
  while (!rest.empty()) {
    const char c = rest.front();
    rest.remove_prefix(1);
    if (c == mark) return rest.empty() || is_space(rest.front());
    const bool escapes = c == '\\' && !rest.empty() && (mark == '"' || rest.front() == mark);
    *out++ = escapes ? take_escape(rest) : c;
  }
  return false;
}

}  // namespace

bool split_words(std::span<char> line, std::vector<std::string_view>& words) {
  std::string_view rest(line.data(), line.size());
  char* out = line.data();
  for (;;) {
    while (!rest.empty() && is_space(rest.front())) rest.remove_prefix(1);
    if (rest.empty()) return true;
    const char* word = out;
    while (!rest.empty() && !is_space(rest.front())) {
      const char c = rest.front();
      rest.remove_prefix(1);
      if (c != '"' && c != '\'') {
        *out++ = c;
      } else if (!take_quoted(rest, c, out)) {
        return false;
      }
    }
    words.emplace_back(word, out);
  }
}

}  // namespace venn
