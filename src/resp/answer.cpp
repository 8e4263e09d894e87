#include "venn/resp/answer.h"

#include "venn/core/text.h"
#include "venn/resp/request_parser.h"

namespace venn {
namespace {

constexpr std::string_view kLineEnding = "\r\n";
constexpr int kDeepestAnswer = 8;

bool read_answer(std::string_view& bytes, Answer& answer, int depth);

bool read_bulk_answer(std::string_view& bytes, Answer& answer, size_t size) {
  if (bytes.size() < size + kLineEnding.size()) return false;
  if (!bytes.substr(size).starts_with(kLineEnding)) throw ProtocolError("a string is too long");
  answer = {Answer::Type::kBulk, std::string(bytes.substr(0, size)), {}};
  bytes.remove_prefix(size + kLineEnding.size());
  return true;
}

bool read_array_answer(std::string_view& bytes, Answer& answer, size_t size, int depth) {
  if (depth == kDeepestAnswer) throw ProtocolError("arrays are nested too deeply");
  answer.type = Answer::Type::kArray;
  while (answer.elements.size() < size) {
    if (!read_answer(bytes, answer.elements.emplace_back(), depth + 1)) return false;
  }
  return true;
}

bool read_answer(std::string_view& bytes, Answer& answer, int depth) {
  using enum Answer::Type;
  if (bytes.empty()) return false;
  const char mark = bytes[0];
  if (std::string_view("+-:$*").find(mark) == std::string_view::npos)
    throw ProtocolError("this is not RESP2");
  const size_t end = bytes.find(kLineEnding);
  if (end == std::string_view::npos) return false;
  const std::string_view line = bytes.substr(1, end - 1);
  bytes.remove_prefix(end + kLineEnding.size());
  if (mark != '$' && mark != '*') {
    answer = {mark == ':' ? kInteger : kStatus, std::string(line), {}};
    if (mark == '-') answer.type = kError;
    return true;
  }
  const int64_t size = parse_integer(line).value_or(INT64_MIN);
  if (size == -1) return true;
  if (size < 0) throw ProtocolError("a length is malformed");
  return mark == '$' ? read_bulk_answer(bytes, answer, static_cast<size_t>(size))
                     : read_array_answer(bytes, answer, static_cast<size_t>(size), depth);
}

}  // namespace

std::string_view Answer::field(std::string_view name) const {
  for (size_t at = 0; at + 1 < elements.size(); at += 2) {
    if (elements[at].text == name) return elements[at + 1].text;
  }
  return {};
}

std::optional<Answer> take_answer(std::string_view& bytes) {
  std::string_view unread = bytes;
  Answer answer;
  if (!read_answer(unread, answer, 0)) return {};
  bytes = unread;
  return answer;
}

}  // namespace venn
