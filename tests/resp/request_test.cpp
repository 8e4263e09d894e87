#include <gtest/gtest.h>

#include "resp/parse_stream.h"
#include "venn/resp/input_buffer.h"

namespace venn::test {
namespace {

using namespace std::string_literals;

using Requests = std::vector<ParsedRequest>;

// Parses a stream, and checks that the outcome is the same however it is split.
ParsedStream parse_split(const std::string& stream, const RequestLimits& limits = {}) {
  ParsedStream whole = parse_stream(stream, stream.size(), limits);
  for (size_t piece = 1; piece < stream.size(); piece += 1 + (stream.size() / 100))
    EXPECT_TRUE(parse_stream(stream, piece, limits) == whole) << "in pieces of " << piece;
  return whole;
}

ParsedRequest words_of(const std::string& line) {
  return parse_split(line + "\r\n").requests.at(0);
}

std::string protocol_error_of(const std::string& stream, const RequestLimits& limits = {}) {
  const std::string error = parse_split(stream, limits).error;
  return error.empty() ? "" : error.substr("Protocol error: "s.size());
}

TEST(RequestParser, ReadsAPipelineSplitAtAnyByte) {
  const ParsedStream parsed = parse_split(
      "*2\r\n$4\r\nECHO\r\n$12\r\n*1\r\n$1\r\n\0\xff\r\n\r\n"
      "PING\n*0\r\n\r\n*-1\r\n*1\r\n$0\r\n\r\nSADD k  m\r\n*2\r\n$1\r\na\r\n$1"s);
  EXPECT_EQ(
      parsed.requests,
      (Requests{
          {"ECHO", "*1\r\n$1\r\n\0\xff\r\n"s}, {"PING"}, {}, {}, {}, {""}, {"SADD", "k", "m"}}));
  EXPECT_EQ(parsed.error, "");
}

TEST(RequestParser, ReadsWhatIsEncodedAtEveryLength) {
  ParsedRequest request;
  for (size_t length = 0; length < 120; ++length) request.emplace_back(length, 'x');
  request.emplace_back(100'000, 'y');
  std::string stream;
  encode_request(stream, std::vector<std::string_view>(request.begin(), request.end()));
  encode_request(stream, {"PING"});
  EXPECT_EQ(parse_split(stream).requests, (Requests{request, {"PING"}}));
}

TEST(RequestParser, UnquotesInlineCommandsAsRedisCliQuotesThem) {
  EXPECT_EQ(words_of("\t a \"b c\" '' d\"e f\""), (ParsedRequest{"a", "b c", "", "de f"}));
  EXPECT_EQ(words_of(R"("\n\r\t\b\a\\\"\q" "\x00\xfF\x4g\x")"),
            (ParsedRequest{"\n\r\t\b\a\\\"q", "\0\xffx4gx"s}));
  EXPECT_EQ(words_of(R"('it\'s \n "x"' a\n)"), (ParsedRequest{R"(it's \n "x")", R"(a\n)"}));
  for (const std::string line : {R"("a)", "'a", R"("a"b)", "'a'b", R"("a\")", R"("a\)"})
    EXPECT_EQ(protocol_error_of(line + "\n"), "unbalanced quotes in request") << line;
}

TEST(RequestParser, GivesRedisErrorsForMalformedFrames) {
  for (const std::string count : {"", "x", "+1", "01", "1 ", "2147483648", "1\rx"})
    EXPECT_EQ(protocol_error_of("*" + count + "\r\n"), "invalid multibulk length") << count;
  for (const std::string length : {"", "x", "-1", "01", "536870913", "99999999999999999999"})
    EXPECT_EQ(protocol_error_of("*1\r\n$" + length + "\r\n"), "invalid bulk length") << length;
  EXPECT_EQ(protocol_error_of("*1\r\n:1\r\n"), "expected '$', got ':'");
}

TEST(RequestParser, KeepsTheRequestsBeforeAnError) {
  EXPECT_EQ(parse_split("PING\r\n*x\r\nPING\r\n").requests, Requests{{"PING"}});
}

TEST(RequestParser, LimitsLines) {
  const std::string longest(RequestParser::kMaxLine, '1');
  EXPECT_EQ(parse_split(longest + '\n').requests, Requests{{longest}});
  EXPECT_EQ(protocol_error_of(longest + "1\n"), "too big inline request");
  EXPECT_EQ(protocol_error_of('*' + longest), "too big mbulk count string");
  EXPECT_EQ(protocol_error_of("*1\r\n$" + longest), "too big bulk count string");
}

TEST(RequestParser, LimitsArgumentsAndMoreSoBeforeAuth) {
  EXPECT_EQ(protocol_error_of("*1\r\n$100\r\n", {.max_bulk = 100}), "");
  EXPECT_EQ(protocol_error_of("*1\r\n$101\r\n", {.max_bulk = 100}), "invalid bulk length");
  const RequestLimits stranger{.authenticated = false};
  EXPECT_EQ(protocol_error_of("*10\r\n$16384\r\n", stranger), "");
  EXPECT_EQ(protocol_error_of("*11\r\n", stranger), "unauthenticated multibulk length");
  EXPECT_EQ(protocol_error_of("*1\r\n$16385\r\n", stranger), "unauthenticated bulk length");
}

TEST(InputBuffer, MemoryFollowsTheBytesThatAreHeld) {
  InputBuffer input;
  input.append("*2147483647\r\n$536870912\r\n");
  std::vector<std::string_view> arguments;
  RequestParser parser;
  EXPECT_EQ(parser.parse(input.unread(), {}, arguments), 0);
  EXPECT_LT(input.memory_usage() + parser.memory_usage() + arguments.capacity(), 2048);

  input.append(std::string(4'000'000, 'x'));
  input.consume(input.size());
  input.space();
  EXPECT_LT(input.memory_usage(), 100'000);
}

TEST(InputBuffer, ABacklogIsNotMovedForEachRead) {
  InputBuffer input;
  input.append(std::string(200'000, 'x'));
  input.space();
  const char* const start = input.unread().data();
  input.consume(10);
  input.space();
  EXPECT_EQ(static_cast<const void*>(input.unread().data()), start + 10);
}

TEST(InputBuffer, MakesRoomForALongArgumentOnceAMebibyteOfItHasCome) {
  InputBuffer input;
  RequestParser parser;
  std::vector<std::string_view> words;
  const auto room_after = [&](const std::string& bytes) {
    input.append(bytes);
    EXPECT_EQ(parser.parse(input.unread(), {}, words), 0);
    input.expect(parser.expected_size({input.unread().data(), input.size()}));
    input.space();
    return input.memory_usage();
  };
  EXPECT_LT(room_after("*2\r\n$4\r\nECHO\r\n$50000000\r\nx"), 10'000);
  room_after(std::string(size_t{1} << 20, 'x'));
  EXPECT_GT(room_after(std::string(size_t{1} << 20, 'x')), 50'000'000);
}

TEST(InputBuffer, ARequestOfManyArgumentsIsSeldomMoved) {
  constexpr size_t kCount = 500'000;
  std::vector<std::string> texts(kCount);
  for (size_t i = 0; i < kCount; ++i) texts[i] = std::to_string(i);
  std::string request;
  encode_request(request, std::vector<std::string_view>(texts.begin(), texts.end()));

  InputBuffer input;
  RequestParser parser;
  std::vector<std::string_view> words;
  size_t most_moved = 0;
  for (std::string_view rest = request; !rest.empty();) {
    if (input.coming_growth() != 0) most_moved = input.size();
    const std::span<char> room = input.space();
    const size_t received = rest.copy(room.data(), room.size());
    rest.remove_prefix(received);
    input.commit(received);
    const size_t foreseen = std::max(parser.memory_usage(), parser.coming_growth(received));
    ASSERT_EQ(parser.parse(input.unread(), {}, words), rest.empty() ? request.size() : 0);
    if (input.size() > InputBuffer::kMaxRead) {
      ASSERT_LE(parser.memory_usage(), foreseen);
    }
    input.expect(parser.expected_size({input.unread().data(), input.size()}));
  }
  EXPECT_LT(most_moved, request.size() / 3);
  EXPECT_TRUE(std::ranges::equal(words, texts));
}

}  // namespace
}  // namespace venn::test
