#include "venn/resp/request_parser.h"

#include <algorithm>

#include "venn/resp/wire.h"
#include "venn/resp/words.h"

namespace venn {
namespace {

constexpr int64_t kInvalid = INT64_MIN;

// A line such as "$12\r\n". `end` is null if it is incomplete.
struct LengthLine {
  int64_t length;
  const char* end;
};

[[gnu::noinline]] LengthLine read_any_length(std::string_view input) {
  const size_t stop = input.substr(0, RequestParser::kMaxLine).find('\r');
  if (stop == std::string_view::npos && input.size() > RequestParser::kMaxLine) {
    throw ProtocolError(input[0] == '*' ? "too big mbulk count string"
                                        : "too big bulk count string");
  }
  if (stop == std::string_view::npos || stop + 1 == input.size()) return {0, nullptr};
  const auto length = parse_integer(input.substr(1, stop - 1));
  return {input[stop + 1] == '\n' ? length.value_or(kInvalid) : kInvalid, input.data() + stop + 2};
}

// Nearly every length has one or two digits.
[[gnu::always_inline]] inline LengthLine read_length(const char* at, const char* end) {
  constexpr uint16_t kLineEnd = '\r' | ('\n' << 8);
  if (end - at >= 5 && is_digit(at[1])) [[likely]] {
    const int64_t first = at[1] - '0';
    if (load<uint16_t>(at + 2) == kLineEnd) return {first, at + 4};
    if (first != 0 && is_digit(at[2]) && load<uint16_t>(at + 3) == kLineEnd)
      return {(first * 10) + (at[2] - '0'), at + 5};
  }
  return read_any_length({at, end});
}

[[noreturn]] void refuse_type(char type) {
  throw ProtocolError(std::string("expected '$', got '") + type + "'");
}

[[noreturn]] void refuse_length(int64_t length, const RequestLimits& limits) {
  throw ProtocolError(length < 0 || length > limits.max_bulk ? "invalid bulk length"
                                                             : "unauthenticated bulk length");
}

// Moves past up to `count` bulk strings, passing each on, and returns how many have yet to arrive.
template <typename Take>
int64_t read_bulks(const char*& position, const char* end, int64_t count,
                   const RequestLimits& limits, Take take) {
  const int64_t longest = limits.authenticated
                              ? limits.max_bulk
                              : std::min(limits.max_bulk, RequestParser::kMaxBulkBeforeAuth);
  const char* at = position;
  for (; count > 0 && at != end; --count) {
    if (*at != '$') refuse_type(*at);
    const auto [length, start] = read_length(at, end);
    if (length < 0 || length > longest) refuse_length(length, limits);
    if (start == nullptr || end - start < length + 2) break;
    take(start, static_cast<size_t>(length));
    at = start + length + 2;
  }
  position = at;
  return count;
}

}  // namespace

size_t RequestParser::parse(std::span<char> input, const RequestLimits& limits,
                            std::vector<std::string_view>& arguments) {
  if (input.empty()) return 0;
  if (input[0] != '*') return parse_inline(input, arguments);
  const std::string_view text(input.data(), input.size());
  if (missing_ > 0) {
    const char* at = text.data() + checked_;
    missing_ = read_bulks(at, end_of(text), missing_, limits, [](const char*, size_t) {});
    checked_ = static_cast<size_t>(at - text.data());
    if (missing_ > 0) return 0;
    // All have arrived, so the count is true. Growing by steps would copy them again and again.
    const int64_t count = read_length(text.data(), end_of(text)).length;
    arguments.reserve(arguments.size() + static_cast<size_t>(count));
  }
  checked_ = 0;
  return parse_array(text, limits, arguments);
}

size_t RequestParser::least_size(std::string_view input) const {
  if (missing_ <= 0 || checked_ == input.size()) return input.size();
  const auto [length, start] = read_length(input.data() + checked_, end_of(input));
  return start == nullptr ? input.size() : static_cast<size_t>(start - input.data() + length) + 2;
}

size_t RequestParser::parse_array(std::string_view input, const RequestLimits& limits,
                                  std::vector<std::string_view>& arguments) {
  auto [count, at] = read_length(input.data(), end_of(input));
  if (at == nullptr) return 0;
  if (count == kInvalid || count > INT32_MAX) throw ProtocolError("invalid multibulk length");
  if (!limits.authenticated && count > kMaxArgumentsBeforeAuth)
    throw ProtocolError("unauthenticated multibulk length");
  const size_t earlier = arguments.size();
  missing_ = read_bulks(at, end_of(input), count, limits, [&](const char* start, size_t size) {
    arguments.emplace_back(start, size);
  });
  const auto length = static_cast<size_t>(at - input.data());
  if (missing_ <= 0) return length;
  arguments.resize(earlier);
  checked_ = length;
  return 0;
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
