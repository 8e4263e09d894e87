#include <gmock/gmock.h>

#include "support/test_server.h"
#include "venn/commands/server/syntax.h"

namespace venn::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class OneServer : public testing::Test {
 protected:
  TestServer server;
  Client client{server};
  Client other{server};
};

TEST_F(OneServer, PasswordsReachNeitherMonitorNorSlowlog) {
  client("CONFIG SET slowlog-log-slower-than 0");
  other("MONITOR");
  client(
      "CONFIG SET primaryauth hunter2\nCONFIG SET requirepass hunter2 masterauth hunter2\nAUTH "
      "hunter2\nHELLO 2 AUTH default "
      "hunter2");
  const std::string seen = other.replies() + client("SLOWLOG GET") + server.world.log.text;
  EXPECT_THAT(seen, HasSubstr("(redacted)"));
  EXPECT_THAT(seen, Not(HasSubstr("hunter2")));
}

TEST_F(OneServer, TextCannotBreakOutOfAnErrorOrAMonitorLine) {
  other("MONITOR");
  client.send(R"("no\r\n+OK" "x\r\n+OK")");
  EXPECT_EQ(client.receive().size(), 1);
  client(R"(SADD "a\r\n+OK" "b\"")");
  EXPECT_THAT(other.replies(), testing::EndsWith(R"("SADD" "a\r\n+OK" "b\"")"));
}

TEST_F(OneServer, OnlyTheWholePasswordIsAccepted) {
  client("CONFIG SET requirepass abab");
  Client stranger(server);
  for (const char* guess : {"ab", "ababab", "abaa", "\"\""})
    EXPECT_THAT(stranger(std::string("AUTH ") + guess), StartsWith("-WRONGPASS"));
  EXPECT_THAT(stranger("PING"), StartsWith("-NOAUTH"));
  EXPECT_EQ(stranger("AUTH abab\nPING"), "+OK +PONG");
}

TEST_F(OneServer, ProtectedModeRefusesOtherMachinesUntilThereIsAPassword) {
  EXPECT_THAT(Client(server, false).replies(), StartsWith("-DENIED"));
  client("CONFIG SET requirepass secret");
  EXPECT_EQ(Client(server, false)("AUTH secret"), "+OK");
}

TEST_F(OneServer, FullMemoryRefusesGrowthButNotReadsOrDeletes) {
  client("SADD a 1 2\nCONFIG SET maxmemory 1mb");
  server.world.memory.measure = [] { return size_t{2} << 20; };
  EXPECT_THAT(client("SADD a 3"), StartsWith("-OOM"));
  EXPECT_EQ(client("SCARD a\nSREM a 1\nDEL a"), ":2 :1 :1");
}

TEST_F(OneServer, AReplyOverTheLimitIsAnErrorAndTheClientStays) {
  client.fill("big", "user:", 0, 30000);
  client("CONFIG SET client-reply-limit 100kb");
  EXPECT_EQ(client("SMEMBERS big"), "-ERR reply is larger than client-reply-limit allows");
  EXPECT_EQ(client("SPOP big 29000"), "-ERR reply is larger than client-reply-limit allows");
  EXPECT_EQ(client("SCARD big"), ":30000");
}

TEST_F(OneServer, IdleClientsAreClosedButSubscribersAreNot) {
  other("SUBSCRIBE news");
  client("CONFIG SET timeout 5");
  server.pass_milliseconds(6000);
  EXPECT_FALSE(client.session.outbox.is_open());
  EXPECT_TRUE(other.session.outbox.is_open());
}

TEST_F(OneServer, AWatchedKeyThatExpiresAbortsTheTransaction) {
  client("SET key x PX 10\nWATCH key");
  server.world.clock.advance_milliseconds(20);
  EXPECT_EQ(client("MULTI\nPING\nEXEC"), "+OK +QUEUED *-1");
}

TEST_F(OneServer, WaitEndsAtItsTimeout) {
  EXPECT_EQ(client("WAIT 1 100\nPING"), "");
  server.pass_milliseconds(100);
  EXPECT_EQ(client.replies(), ":0 +PONG");
}

TEST_F(OneServer, InfoCountsSetsByEncodingAndErrorsByCode) {
  client.fill("big", "", 0, 600);
  client("SADD few 1\nSADD words a\nSADD more b\nGET big");
  const std::string info = client.ask("INFO everything").text;
  for (const char* line :
       {"sets_intset:1\r", "sets_listpack:2\r", "sets_hashtable:1\r",
        "errorstat_WRONGTYPE:count=1\r", "cmdstat_sadd:calls=4,", "db0:keys=4,"}) {
    EXPECT_THAT(info, HasSubstr(line));
  }
}

TEST(ReplyLimit, ReplacesOnlyTheElementOfATransactionThatPassesIt) {
  TestServer server;
  Client client(server);
  client(
      "CONFIG SET client-reply-limit 1mb\nSETRANGE big 600000 x\nMULTI\nGET big\nGET big\nINCR n");
  const Answer answer = client.ask("EXEC");
  ASSERT_EQ(answer.items.size(), 3);
  EXPECT_EQ(answer.items[0].text.size(), 600001);
  EXPECT_THAT(answer.items[1].show(), StartsWith("-ERR reply is larger"));
  EXPECT_EQ(answer.items[2].show(), ":1");
}

TEST(LoggedWrite, IsNotAcknowledgedWhenTheDiskIsFull) {
  Config config = without_saves();
  config.appendonly = true;
  config.appendfsync = SyncPolicy::kAlways;
  TestServer server(config);
  Client client(server);
  EXPECT_EQ(client("SADD a 1"), ":1");
  server.files.room = 0;
  EXPECT_THAT(client("PING\nSADD a 2\nPING"), testing::MatchesRegex("\\+PONG -MISCONF.* \\+PONG"));
  EXPECT_EQ(client("SISMEMBER a 1"), ":1");
  EXPECT_THAT(client("PING"), StartsWith("-MISCONF"));
  server.files.room = UINT64_MAX;
  for (int i = 0; i < 10; ++i) server.pass_milliseconds(1000);
  EXPECT_EQ(client("SADD a 3"), ":1");
}

TEST(Syntax, BecomesRedisArgumentTrees) {
  const auto nodes = parse_syntax("key [GET pattern]... [NX | EX seconds] (a b)...");
  ASSERT_EQ(nodes.size(), 4);
  EXPECT_EQ(nodes[0].type(), "key");
  EXPECT_TRUE(nodes[1].token == "GET" && nodes[1].is_optional && nodes[1].repeats_token);
  EXPECT_EQ(nodes[2].type(), "oneof");
  EXPECT_EQ(nodes[2].children.at(0).type(), "pure-token");
  EXPECT_EQ(nodes[2].children.at(1).type(), "integer");
  EXPECT_TRUE(nodes[3].type() == "block" && nodes[3].is_repeated);
}

TEST_F(OneServer, EveryCommandIsDescribedInOneWellFormedReply) {
  const auto count = std::stoul(client.ask("COMMAND COUNT").text);
  EXPECT_EQ(client.ask("COMMAND").items.size(), count);
  client.send("COMMAND DOCS");
  const auto docs = client.receive();
  ASSERT_EQ(docs.size(), 1);
  EXPECT_EQ(docs[0].items.size(), 2 * count);
  EXPECT_THAT(client("CLIENT HELP"), HasSubstr("+SETNAME name"));
}

}  // namespace
}  // namespace venn::test
