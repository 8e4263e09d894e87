#include "venn/resp/request_parser.h"

#include <optional>

#include "venn/resp/wire.h"
#include "venn/resp/words.h"

namespace venn {
namespace {

constexpr int64_t kInvalid = INT64_MIN;

// Reads a line such as "$12\r\n" at `at`, and moves past it. Nothing if it is incomplete.
inline std::optional<int64_t> take_length(std::string_view input, size_t& at, const char* kind) {
  // Nearly every length has one or two digits.
  if (input.size() - at >= 5) {
    const char* line = &input[at];
    if (is_digit(line[1]) && line[2] == '\r' && line[3] == '\n') {
      at += 4;
      return line[1] - '0';
    }
    if (line[1] != '0' && is_digit(line[1]) && is_digit(line[2]) && line[3] == '\r' &&
        line[4] == '\n') {
      at += 5;
      return ((line[1] - '0') * 10) + (line[2] - '0');
    }
  }
  const size_t end = input.substr(0, at + RequestParser::kMaxLine).find('\r', at);
  if (end == std::string_view::npos && input.size() - at > RequestParser::kMaxLine) {
    throw ProtocolError(std::string("too big ") + kind + " count string");
  }
  if (end == std::string_view::npos || end + 1 == input.size()) return {};
  const auto length = parse_integer(input.substr(at + 1, end - at - 1));
  at = end + 2;
  return input[end + 1] == '\n' ? length.value_or(kInvalid) : kInvalid;
}

inline std::optional<std::string_view> take_bulk(std::string_view input, size_t& at,
                                                 const RequestLimits& limits) {
  if (at == input.size()) return {};
  if (input[at] != '$') throw ProtocolError(std::string("expected '$', got '") + input[at] + "'");
  size_t start = at;
  const auto length = take_length(input, start, "bulk");
  if (!length) return {};
  if (*length < 0 || *length > limits.max_bulk) throw ProtocolError("invalid bulk length");
  if (!limits.authenticated && *length > RequestParser::kMaxBulkBeforeAuth)
    throw ProtocolError("unauthenticated bulk length");
  const auto size = static_cast<size_t>(*length);
  if (input.size() - start < size + 2) return {};
  at = start + size + 2;
  return std::string_view(&input[start], size);
}

}  // namespace

size_t RequestParser::parse(std::span<char> input, const RequestLimits& limits,
                            std::vector<std::string_view>& arguments) {
  if (input.empty()) return 0;
  if (input[0] != '*') return parse_inline(input, arguments);
  const std::string_view text(input.data(), input.size());
  for (; missing_ > 0; --missing_) {
    if (!take_bulk(text, checked_, limits)) return 0;
  }
  checked_ = 0;
  return parse_array(text, limits, arguments);
}

size_t RequestParser::parse_array(std::string_view input, const RequestLimits& limits,
                                  std::vector<std::string_view>& arguments) {
  size_t at = 0;
  const auto count = take_length(input, at, "mbulk");
  if (!count) return 0;
  if (*count == kInvalid || *count > INT32_MAX) throw ProtocolError("invalid multibulk length");
  if (!limits.authenticated && *count > kMaxArgumentsBeforeAuth)
    throw ProtocolError("unauthenticated multibulk length");
  const size_t earlier = arguments.size();
  for (int64_t missing = *count; missing > 0; --missing) {
    const auto argument = take_bulk(input, at, limits);
    if (!argument) {
      arguments.resize(earlier);
      checked_ = at;
      missing_ = missing;
      return 0;
    }
    arguments.emplace_back(argument->data(), argument->size());
  }
  return at;
}

size_t RequestParser::parse_inline(std::span<char> input,
                                   std::vector<std::string_view>& arguments) {
  const size_t end =
      std::string_view(input.data(), input.size()).substr(0, kMaxLine + 1).find('\n', checked_);
  if (end == std::string_view::npos) {
    if (input.size() > kMaxLine) throw ProtocolError("too big inline request");
    checked_ = input.size();
    return 0;
  }
  checked_ = 0;
  if (!split_words(input.first(end), arguments))
    throw ProtocolError("unbalanced quotes in request");
  return end + 1;
}

void encode_request(std::string& out, Texts arguments) {
  const size_t start = out.size();
  size_t most = kMaxFraming;
  for (const std::string_view argument : arguments) most += kMaxFraming + argument.size();
  out.resize(start + most);
  char* at = write_header(&out[start], '*', arguments.size());
  for (const std::string_view argument : arguments) at = write_bulk(at, argument);
  out.resize(static_cast<size_t>(at - out.data()));
}

}  // namespace venn
