#include "venn/resp/reply.h"

#include <array>
#include <string>

#include <gtest/gtest.h>

#include "venn/core/random.h"

namespace venn {
namespace {

// Takes up to `most` bytes, as a socket would.
std::string send(OutputBuffer& out, size_t most = SIZE_MAX) {
  const uint64_t end = out.sent() + std::min(most, out.size());
  std::string sent;
  while (out.sent() < end) {
    std::array<std::string_view, 2> pieces;
    const size_t before = sent.size();
    for (const std::string_view piece : out.peek(end, pieces)) sent += piece;
    out.consume(sent.size() - before);
  }
  return sent;
}

TEST(OutputBuffer, BehavesAsAStringUnderAppendsSplicesAndSends) {
  Random random(1);
  // Lengths of every order of magnitude, up to a few chunks.
  const auto length = [&] { return random.below(size_t{1} << random.below(19)); };
  OutputBuffer out;
  std::string model;
  for (int round = 0; round < 6000; ++round) {
    const auto letter = static_cast<char>('a' + (round % 26));
    const size_t from = random.below(4) == 0 ? 0 : random.below(model.size() + 1);
    if (const uint64_t action = random.below(7); action < 3) {
      const std::string text(length(), letter);
      out.append(text);
      model += text;
    } else if (action == 3) {
      const size_t removed = std::min(length(), model.size() - from);
      const std::string text(random.below(3) * 10, letter);
      out.splice(out.sent() + from, out.sent() + from + removed, text);
      model.replace(from, removed, text);
    } else if (action < 6) {
      const size_t count = 2 * length();
      ASSERT_TRUE(send(out, count) == model.substr(0, count)) << "in round " << round;
      model.erase(0, count);
    } else {
      out.trim();
    }
    ASSERT_EQ(out.size(), model.size()) << "in round " << round;
  }
  EXPECT_TRUE(send(out) == model);
}

TEST(OutputBuffer, FreesALargeReplyAsItLeaves) {
  OutputBuffer out;
  out.append(std::string(20 * OutputBuffer::kChunkSize, 'x'));
  send(out, 19 * OutputBuffer::kChunkSize);
  EXPECT_LT(out.memory_usage(), 2 * OutputBuffer::kChunkSize);
  send(out);
  out.trim();
  EXPECT_EQ(out.memory_usage(), 0);
}

class Replies : public testing::Test {
 protected:
  void write_one_of_each_type() {
    reply.null();
    reply.null_array();
    reply.set(1);
    reply.map(2);
    reply.push(3);
    reply.verbatim("hi");
  }

  OutputBuffer out;
  Reply reply{out};
};

TEST_F(Replies, TakeTheTypesOfTheirProtocol) {
  write_one_of_each_type();
  EXPECT_EQ(send(out), "$-1\r\n*-1\r\n*1\r\n*4\r\n*3\r\n$2\r\nhi\r\n");
  reply.set_protocol(3);
  write_one_of_each_type();
  EXPECT_EQ(send(out), "_\r\n_\r\n~1\r\n%2\r\n>3\r\n=6\r\ntxt:hi\r\n");
}

TEST_F(Replies, SpellIntegersAndLengths) {
  for (const int64_t number :
       std::to_array<int64_t>({INT64_MIN, -1, 0, 9, 10, 99, 100, INT64_MAX})) {
    reply.integer(number);
    EXPECT_EQ(send(out), ':' + std::to_string(number) + "\r\n");
  }
  for (const size_t length : {0U, 9U, 100U, 511U, 65'530U, 200'000U}) {
    const std::string text(length, 'x');
    reply.bulk(text);
    EXPECT_TRUE(send(out) == '$' + std::to_string(length) + "\r\n" + text + "\r\n") << length;
  }
}

TEST_F(Replies, KeepAnErrorOrAStatusOnOneLine) {
  reply.error("ERR a\r\n+OK");
  reply.status("b\nc");
  EXPECT_EQ(send(out), "-ERR a  +OK\r\n+b c\r\n");
}

TEST_F(Replies, TakeAHeaderAfterTheirElements) {
  reply.ok();
  const uint64_t start = reply.position();
  std::string expected = "+OK\r\n*30000\r\n";
  for (int i = 0; i < 30'000; ++i) {
    reply.bulk("m");
    expected += "$1\r\nm\r\n";
  }
  reply.array_at(start, 30'000);
  EXPECT_TRUE(send(out) == expected);
}

TEST_F(Replies, StopNearTheLimitAndCanBeDiscarded) {
  constexpr size_t kLimit = 100'000;
  reply.set_limit(kLimit);
  reply.ok();
  const uint64_t start = reply.position();
  EXPECT_THROW(reply.bulk(std::string(kLimit, 'x')), ReplyTooLarge);
  const auto overfill = [&] {
    while (out.size() < kLimit + OutputBuffer::kChunkSize) reply.bulk("member");
  };
  EXPECT_THROW(overfill(), ReplyTooLarge);
  reply.discard_from(start);
  EXPECT_EQ(send(out), "+OK\r\n");
}

TEST_F(Replies, DiscardingAllThatIsUnsentLeavesAnEmptyBuffer) {
  reply.ok();
  const uint64_t start = reply.position();
  reply.bulk("partial");
  send(out, start);
  reply.discard_from(start);
  out.trim();
  EXPECT_EQ(out.size(), 0);
  reply.integer(1);
  EXPECT_EQ(send(out), ":1\r\n");
}

}  // namespace
}  // namespace venn
