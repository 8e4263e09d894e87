#include "venn/resp/request_parser.h"

#include <algorithm>
#include <bit>
#include <utility>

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

// The first of ..., whole / 256, whole / 16 and whole that is enough. Growing so, the longest copy
// is a small part of the whole, and a false claim about the whole costs only so much.
size_t stride_towards(size_t whole, size_t needed) {
  constexpr size_t kStride = 16;
  while (whole / kStride >= std::max<size_t>(needed, 1)) whole /= kStride;
  return whole;
}

}  // namespace

size_t RequestParser::parse(std::span<char> input, const RequestLimits& limits,
                            std::vector<std::string_view>& arguments) {
  if (input.empty()) return 0;
  if (input[0] != '*') return parse_inline(input, arguments);
  const std::string_view text(input.data(), input.size());
  return missing_ > 0 ? resume_array(text, limits, arguments)
                      : parse_array(text, limits, arguments);
}

size_t RequestParser::expected_size(std::string_view input) const {
  constexpr size_t kEnoughToJudgeBy = 4096;
  constexpr size_t kLargestGuess = size_t{64} << 20;
  if (missing_ <= 0) return input.size();
  size_t least = input.size();
  if (checked_ < input.size()) {
    const auto [length, start] = read_length(input.data() + checked_, end_of(input));
    if (start != nullptr) least = static_cast<size_t>(start - input.data() + length) + 2;
  }
  if (arrived_.size() < kEnoughToJudgeBy) return least;
  // The rest may be a little longer than those so far.
  const size_t rest = checked_ / arrived_.size() * static_cast<size_t>(missing_) * 5 / 4;
  return std::max(least, stride_towards(std::min(checked_ + rest, kLargestGuess), least));
}

size_t RequestParser::coming_growth(size_t bytes) const {
  constexpr size_t kShortestBulk = std::string_view("$0\r\n\r\n").size();
  if (missing_ <= 0) return 0;
  const size_t count = arrived_.size() + static_cast<size_t>(missing_);
  const size_t needed = std::min(count, arrived_.size() + (bytes / kShortestBulk) + 1);
  if (needed <= arrived_.capacity()) return 0;
  return stride_towards(count, needed) * sizeof(std::string_view);
}

size_t RequestParser::parse_array(std::string_view input, const RequestLimits& limits,
                                  std::vector<std::string_view>& arguments) {
  auto [count, at] = read_length(input.data(), end_of(input));
  if (at == nullptr) return 0;
  if (count == kInvalid || count > INT32_MAX) throw ProtocolError("invalid multibulk length");
  if (!limits.authenticated && count > kMaxArgumentsBeforeAuth)
    throw ProtocolError("unauthenticated multibulk length");
  const auto earlier = std::ssize(arguments);
  checked_ = 0;
  missing_ = read_bulks(at, end_of(input), count, limits, [&](const char* start, size_t size) {
    arguments.emplace_back(start, size);
  });
  const auto length = static_cast<size_t>(at - input.data());
  if (missing_ <= 0) return length;
  arrived_.assign(arguments.begin() + earlier, arguments.end());
  arguments.erase(arguments.begin() + earlier, arguments.end());
  start_ = std::bit_cast<uintptr_t>(input.data());
  checked_ = length;
  return 0;
}

size_t RequestParser::resume_array(std::string_view input, const RequestLimits& limits,
                                   std::vector<std::string_view>& arguments) {
  const uintptr_t old_start = std::exchange(start_, std::bit_cast<uintptr_t>(input.data()));
  if (old_start != start_) {
    for (std::string_view& each : arrived_)
      each = input.substr(std::bit_cast<uintptr_t>(each.data()) - old_start, each.size());
  }
  const size_t count = arrived_.size() + static_cast<size_t>(missing_);
  const char* at = input.data() + checked_;
  missing_ = read_bulks(at, end_of(input), missing_, limits, [&](const char* start, size_t size) {
    if (arrived_.size() == arrived_.capacity()) [[unlikely]]
      arrived_.reserve(stride_towards(count, arrived_.size() + 1));
    arrived_.emplace_back(start, size);
  });
  checked_ = static_cast<size_t>(at - input.data());
  if (missing_ > 0) return 0;
  if (arguments.empty() && arguments.capacity() < arrived_.size()) {
    arguments = std::move(arrived_);
  } else {
    arguments.insert(arguments.end(), arrived_.begin(), arrived_.end());
  }
  arrived_ = std::vector<std::string_view>();
  return std::exchange(checked_, 0);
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
