#include "venn/resp/reply.h"

#include <algorithm>
#include <array>
#include <string>

#include "venn/core/floats.h"
#include "venn/core/text.h"

namespace venn {

void Reply::verbatim(std::string_view text, std::string_view format) {
  if (protocol_ != 3) {
    bulk(text);
    return;
  }
  std::string prefix = "   :";
  format.copy(prefix.data(), 3);
  header('=', prefix.size() + text.size());
  out_.append(prefix);
  out_.append(text);
  out_.append("\r\n");
}

void Reply::real(double number) {
  const DoubleText digits(number);
  if (protocol_ != 3) {
    bulk(digits.text());
    return;
  }
  out_.append(",");
  out_.append(digits.text());
  out_.append("\r\n");
}

void Reply::header_at(uint64_t position, char type, size_t count) {
  std::array<char, kMaxFraming> text{};
  insert_at(position, {text.data(), write_header(text.data(), type, count)});
}

int64_t Reply::take_integer_at(uint64_t position) {
  const std::string_view line = out_.last(out_.position() - position);
  const int64_t number = parse_integer(line.substr(1, line.size() - 3)).value_or(0);
  discard_from(position);
  return number;
}

void Reply::drop_header_at(uint64_t position, size_t count) {
  std::array<char, kMaxFraming> text{};
  const std::string_view header(text.data(), write_header(text.data(), '*', count));
  out_.splice(position, position + header.size(), "");
}

void Reply::bulk_part(std::string_view bytes) {
  if (bytes.size() >= room()) throw ReplyTooLarge();
  out_.append(bytes);
}

void Reply::bulk_at(uint64_t position) {
  header_at(position, '$', out_.position() - position);
  out_.append("\r\n");
}

void Reply::line(char type, std::string_view text) {
  std::string whole = type + std::string(text);
  std::ranges::replace_if(whole, [](char c) { return c == '\r' || c == '\n'; }, ' ');
  out_.append(whole += "\r\n");
}

void Reply::long_bulk(std::string_view text) {
  if (text.size() >= room()) throw ReplyTooLarge();
  header('$', text.size());
  out_.append(text);
  out_.append("\r\n");
}

}  // namespace venn
