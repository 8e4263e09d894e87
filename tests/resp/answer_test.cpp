#include "venn/resp/answer.h"

#include <gtest/gtest.h>

#include "venn/resp/request_parser.h"

namespace venn {
namespace {

TEST(Answer, IsTakenOnlyWhenWhole) {
  constexpr std::string_view kWhole = "*4\r\n+ip\r\n$4\r\na\r\nb\r\n:7\r\n*2\r\n$-1\r\n-ERR no\r\n";
  for (size_t size = 0; size < kWhole.size(); ++size) {
    std::string_view part = kWhole.substr(0, size);
    EXPECT_FALSE(take_answer(part).has_value());
    EXPECT_EQ(part.size(), size);
  }
  std::string_view bytes = kWhole;
  const Answer answer = take_answer(bytes).value_or(Answer());
  EXPECT_EQ(bytes, "");
  EXPECT_EQ(answer.field("ip"), "a\r\nb");
  EXPECT_EQ(answer.elements.at(3).elements.at(0).type, Answer::Type::kNull);
  EXPECT_EQ(answer.elements.at(3).elements.at(1).type, Answer::Type::kError);
}

TEST(Answer, RefusesWhatIsNotOne) {
  std::string deep;
  for (int i = 0; i < 9; ++i) deep += "*1\r\n";
  for (std::string_view bytes : {"HTTP", "$x\r\n", "*-2\r\n", "$1\r\nab\r\n", deep.c_str()})
    EXPECT_THROW(take_answer(bytes), ProtocolError) << bytes;
}

}  // namespace
}  // namespace venn
