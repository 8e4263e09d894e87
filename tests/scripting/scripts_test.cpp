#include <gmock/gmock.h>

#include "scripting/fixture.h"

// What scripts reply is compared with Redis itself, in tests/e2e/test_script_results.py.
namespace venn::scripting {
namespace {

using testing::ElementsAre;
using ScriptCache = ScriptTest;
using ScriptCalls = ScriptTest;

std::string numbered_script(size_t number) { return "return " + std::to_string(number); }

TEST_F(ScriptCache, HasNoInterpreterUntilItNeedsOne) {
  EXPECT_EQ(scripts.memory_usage(), 0);
  run("return 1");
  EXPECT_GT(scripts.memory_usage(), 0);
  scripts.flush();
  EXPECT_EQ(scripts.memory_usage(), 0);
}

TEST_F(ScriptCache, EvictsTheLeastRecentlyUsedOfThoseThatWereNotLoaded) {
  const auto is_known = [&](size_t number) {
    return scripts.find(text_of(sha1_of(numbered_script(number)))) != nullptr;
  };
  for (size_t i = 0; i < Scripts::kMaxPassing; ++i) run(numbered_script(i));
  scripts.add(numbered_script(0), true, memory_limit);
  for (size_t i = Scripts::kMaxPassing; i < 3 * Scripts::kMaxPassing; ++i) {
    ASSERT_TRUE(is_known(1));
    run(numbered_script(i));
  }
  EXPECT_TRUE(is_known(0));
  EXPECT_FALSE(is_known(2));
  EXPECT_EQ(scripts.size(), Scripts::kMaxPassing + 1);
}

TEST_F(ScriptCache, RefusesToOutgrowItsShareOfMemory) {
  const std::string padding(memory_limit / 10, ' ');
  run(padding + "return 0");
  scripts.add(padding + "return 1", true, memory_limit);
  scripts.add(padding + "return 2", true, memory_limit);
  EXPECT_EQ(scripts.evicted(), 1);
  EXPECT_THROW(scripts.add(padding + "return 3", true, memory_limit), ScriptError);
  EXPECT_EQ(scripts.size(), 2);
}

TEST_F(ScriptCalls, PassNumbersWithAllTheirDigits) {
  run("redis.call('echo', 2^53, 0.1, 1/3)");
  EXPECT_THAT(host.last_words,
              ElementsAre("echo", "9007199254740992", "0.1", "0.3333333333333333"));
}

TEST_F(ScriptCalls, CarryOptionsThatLastForOneRun) {
  run("redis.setresp(3) redis.set_repl(redis.REPL_AOF) redis.call('ping')");
  EXPECT_EQ(host.last_options.protocol, 3);
  EXPECT_FALSE(host.last_options.reaches_replicas);
  run("redis.call('ping')");
  EXPECT_EQ(host.last_options.protocol, 2);
  EXPECT_TRUE(host.last_options.reaches_replicas);
}

TEST_F(ScriptCalls, GiveBackEveryTypeOfReplyUnchanged) {
  for (const char* resp :
       {":-5\r\n", "$3\r\na\r\n\r\n", "+OK\r\n", "-ERR no\r\n", "_\r\n", ",1.5\r\n",
        "*2\r\n*0\r\n:1\r\n", "~1\r\n$1\r\na\r\n", "%1\r\n:1\r\n:2\r\n", "=6\r\ntxt:hi\r\n"}) {
    host.answer = resp;
    EXPECT_EQ(run("redis.setresp(3) return redis.pcall('x')", 3), resp);
  }
}

}  // namespace
}  // namespace venn::scripting
