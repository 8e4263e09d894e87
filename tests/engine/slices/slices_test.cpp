#include <deque>

#include <gmock/gmock.h>

#include "support/test_server.h"

namespace venn::test {
namespace {

// Each test begins with `worker` in the middle of a union of a and b.
class MidUnion : public testing::Test {
 protected:
  void SetUp() override {
    other.fill_scattered("a", 0, 8000);
    other.fill_scattered("b", 4000, 8000);
    other("PEXPIRE a 1000");
    server.use_tiny_slices();
    worker.send("SUNIONSTORE out a b");
    ASSERT_FALSE(worker.has_output());
  }

  // Sends a request, and returns what is answered while the union is still running.
  std::string at_once(const std::string& request) {
    other.send(request);
    return other.replies();
  }

  void expect_whole_union_then(const std::string& reply) {
    server.finish_work();
    EXPECT_EQ(worker.replies(), ":12000");
    EXPECT_EQ(other.replies(), reply);
  }

  TestServer server;
  Client worker{server};
  Client other{server};
};

TEST_F(MidUnion, ReadersAndOtherKeysDoNotWait) {
  EXPECT_EQ(at_once("SISMEMBER a 1000000"), ":1");
  EXPECT_EQ(at_once("SADD elsewhere x"), ":1");
  EXPECT_EQ(at_once("EXISTS out"), ":0");
  expect_whole_union_then("");
}

TEST_F(MidUnion, AWriterOfAnInputGoesFirst) {
  EXPECT_EQ(at_once("SADD a late"), ":1");
  EXPECT_EQ(at_once("SREM a 1000000 2000000 5000000000"), ":3");
  server.finish_work();
  EXPECT_EQ(worker.replies(), ":11999");
  EXPECT_EQ(other("SMISMEMBER out late 1000000 5000000000"), "*[:1, :0, :1]");
}

TEST_F(MidUnion, ARenameGoesFirst) {
  EXPECT_EQ(at_once("RENAME b c"), "+OK");
  server.finish_work();
  EXPECT_EQ(worker.replies(), ":8000");
}

TEST_F(MidUnion, AFlushGoesFirst) {
  EXPECT_EQ(at_once("FLUSHALL"), "+OK");
  server.finish_work();
  EXPECT_EQ(worker.replies(), ":0");
  EXPECT_EQ(other("DBSIZE"), ":0");
}

TEST_F(MidUnion, AnInputThatBecomesAStringIsAnError) {
  EXPECT_EQ(at_once("SET b text"), "+OK");
  server.finish_work();
  EXPECT_THAT(worker.replies(), testing::StartsWith("-WRONGTYPE"));
}

TEST_F(MidUnion, OnceOutrunItMakesWritersWait) {
  EXPECT_EQ(at_once("COPY b a REPLACE"), ":1");
  for (int turn = 0; turn < 2; ++turn) server.engine.scheduler.run_turn();
  EXPECT_EQ(at_once("DEL a b"), "");
  server.finish_work();
  EXPECT_EQ(worker.replies() + other.replies(), ":8000:2");
}

TEST_F(MidUnion, ItEndsUnderAWriterThatNeverStops) {
  int added = 0;
  for (; !worker.has_output(); server.engine.run_slice()) {
    std::string request = "SADD a";
    for (int i = 0; i < 200; ++i) request += " late:" + std::to_string(added++);
    ASSERT_EQ(at_once(request), ":200");
    ASSERT_LT(added, 60'000);
  }
  EXPECT_EQ(worker.replies(), ':' + std::to_string(12000 + added));
}

TEST_F(MidUnion, AnInputThatExpiresUnnoticedIsLeftOut) {
  server.world.clock.advance_milliseconds(2000);
  server.finish_work();
  EXPECT_EQ(worker.replies(), ":8000");
}

TEST_F(MidUnion, ItsWorkingMemoryEvictsNothing) {
  at_once("SADD spare x");
  at_once("CONFIG SET maxmemory 1mb maxmemory-policy allkeys-lru");
  // Nothing but the job's slice makes this heap grow.
  server.world.memory.measure = [this, before = server.world.clock.unix_microseconds()] {
    return server.world.clock.unix_microseconds() > before && worker.session.has_job()
               ? size_t{2} << 20
               : 0;
  };
  server.engine.scheduler.run_turn();
  EXPECT_EQ(at_once("SADD more x"), ":1");
  EXPECT_EQ(at_once("EXISTS spare"), ":1");
  expect_whole_union_then("");
  EXPECT_EQ(server.engine.budget.working(), 0);
}

TEST_F(MidUnion, AnInputIsNotEvicted) {
  at_once("SADD spare x");
  at_once("CONFIG SET maxmemory 1mb maxmemory-policy allkeys-lru");
  server.world.memory.measure = [] { return size_t{2} << 20; };
  for (int i = 0; i < 20; ++i) server.engine.evictor.make_room();
  EXPECT_EQ(at_once("EXISTS spare"), ":0");
  EXPECT_EQ(at_once("EXISTS a b"), ":2");
  at_once("CONFIG SET maxmemory 0");
  expect_whole_union_then("");
}

TEST_F(MidUnion, ASaveHoldsTheInstantBeforeIt) {
  EXPECT_EQ(at_once("SAVE"), "+OK");
  TestServer restarted(without_saves(), server.files.image());
  EXPECT_EQ(Client(restarted)("SCARD b\nEXISTS out"), ":8000 :0");
  expect_whole_union_then("");
}

TEST_F(MidUnion, AShutdownDropsItUnansweredAndUnapplied) {
  at_once("SHUTDOWN SAVE");
  server.finish_work();
  EXPECT_FALSE(worker.has_output());
  TestServer restarted(without_saves(), server.files.image());
  EXPECT_EQ(Client(restarted)("SCARD b\nEXISTS out"), ":8000 :0");
}

TEST_F(MidUnion, BecomingAReplicaRefusesIt) {
  EXPECT_EQ(at_once("REPLICAOF primary.invalid 6379"), "+OK");
  server.finish_work();
  EXPECT_THAT(worker.replies(), testing::StartsWith("-READONLY"));
}

TEST_F(MidUnion, AClientThatLeavesLetsGoOfItsKeys) {
  server.finish_work();
  {
    Client leaver(server);
    leaver.send("SUNIONSTORE never a b");
    EXPECT_TRUE(server.engine.locks.is_locked("a", LockMode::kInUse));
  }
  EXPECT_TRUE(server.engine.locks.is_empty());
  EXPECT_EQ(other("EXISTS never"), ":0");
}

TEST_F(MidUnion, AReadSeesItsStartWhateverFollows) {
  Client reader(server);
  Client counter(server);
  reader.send("SMEMBERS a\nPING");
  counter.send("SINTERCARD 2 a b");
  EXPECT_EQ(at_once("SADD a late"), ":1");
  EXPECT_EQ(at_once("RENAME b a"), "+OK");
  EXPECT_EQ(at_once("FLUSHALL"), "+OK");
  server.finish_work();
  const auto answers = reader.receive();
  ASSERT_EQ(answers.size(), 2);
  EXPECT_EQ(answers[0].items.size(), 8000);
  EXPECT_EQ(answers[1].text, "PONG");
  EXPECT_EQ(counter.replies(), ":4000");
}

TEST_F(MidUnion, AMessagePassesTheReplyThatItsSubscriberWaitsFor) {
  Client subscriber(server);
  subscriber.send("HELLO 3");
  subscriber.send("SUBSCRIBE news");
  subscriber.receive();
  subscriber.send("SMEMBERS a");
  EXPECT_EQ(at_once("PUBLISH news first"), ":1");
  EXPECT_EQ(subscriber.replies(), R"(>[$"message", $"news", $"first"])");
  EXPECT_EQ(at_once("PUBLISH news second"), ":1");
  server.finish_work();
  const auto answers = subscriber.receive();
  ASSERT_EQ(answers.size(), 2);
  EXPECT_EQ(answers[0].items.at(2).text, "second");
  EXPECT_EQ(answers[1].items.size(), 8000);
}

TEST(Slices, EveryJobEndsWhateverKeepsSpoilingIt) {
  const std::string script = R"lua(EVAL "redis.call('COPY', 'b', 'a', 'REPLACE')" 0)lua";
  for (const auto& [job, spoiler] : std::to_array<std::pair<std::string, std::string>>({
           {"SUNIONSTORE out a b", script},
           {"SPOP a 9000", script},
           {"SUNIONSTORE out a b", "SWAPDB 0 1\nSWAPDB 0 1"},
           {"KEYS *", "SWAPDB 0 1\nSWAPDB 0 1"},
           {"SORT a BY w:* LIMIT 0 1", "SWAPDB 0 1\nSWAPDB 0 1"},
       })) {
    TestServer server;
    Client worker(server);
    Client other(server);
    for (const std::string database : {"1", "0"}) {
      other("SELECT " + database);
      other.fill_scattered("a", 0, 10000);
      other.fill_scattered("b", 4000, 10000);
      for (int key = 0; key < 3000; ++key) other("SET " + std::to_string(key) + " x");
    }
    server.use_tiny_slices();
    int spoiled = 0;
    for (worker.send(job); !worker.has_output(); server.engine.run_slice()) {
      if (other.session.is_suspended()) continue;
      other.send(spoiler);
      ASSERT_LT(++spoiled, 50) << job;
    }
    EXPECT_GT(spoiled, 1) << job;
  }
}

TEST(Slices, JobsThatReplaceEachOthersInputTakeTurns) {
  const auto turns_for = [](size_t count) {
    TestServer server;
    std::deque<Client> clients;
    while (clients.size() < count) clients.emplace_back(server);
    clients[0].fill("all", "user:", 0, 8000);
    clients[0].fill("new", "user:", 4000, 4000);
    server.use_tiny_slices();
    for (Client& client : clients) client.send("SUNIONSTORE all all new");
    size_t turns = 0;
    for (; server.engine.has_work(); ++turns) server.engine.run_slice();
    for (Client& client : clients) EXPECT_EQ(client.replies(), ":8000");
    return turns;
  };
  const size_t steps_of_one = turns_for(1);
  // Those in line look again whenever a job ends, but none is begun more than twice.
  EXPECT_LT(turns_for(8), 8 * ((2 * steps_of_one) + 16));
}

TEST(Slices, ALargePopKeepsTheRestAndItsDeadline) {
  Config config = without_saves();
  config.appendonly = true;
  TestServer server(config);
  Client client(server);
  client.fill("pool", "user:", 0, 20000);
  client("EXPIRE pool 100");
  server.use_tiny_slices();
  std::string popped = "SADD popped";
  for (const Answer& member : client.ask("SPOP pool 15000").items) popped += ' ' + member.text;
  EXPECT_EQ(client(popped), ":15000");
  TestServer restarted(config, server.files.image());
  for (TestServer* each : {&server, &restarted}) {
    EXPECT_EQ(Client(*each)("SCARD pool\nSINTERCARD 2 pool popped\nTTL pool"), ":5000 :0 :100");
  }
}

TEST(Slices, LongMembersAreWrittenAFewAtATime) {
  for (const char* request : {"SMEMBERS long", "SRANDMEMBER long 100", "SRANDMEMBER long -100"}) {
    TestServer server;
    Client client(server);
    client.fill("long", std::string(50'000, 'x'), 0, 120);
    server.use_tiny_slices();
    client.send(request);
    EXPECT_LT(client.session.caller.output.size(), 2'000'000) << request;
    server.finish_work();
    EXPECT_GE(client.receive().at(0).items.size(), 100);
  }
}

TEST(Slices, DrawsThatWillNotFitAreRefusedBeforeTheyBegin) {
  TestServer server;
  Client client(server);
  client.fill("pool", std::string(20, 'x'), 0, 2);
  server.use_tiny_slices();
  client.send("SRANDMEMBER pool -100000000");
  EXPECT_THAT(client.replies(), testing::HasSubstr("client-reply-limit"));
}

TEST(Slices, AnExpressionIsLoggedAsItself) {
  Config config = without_saves();
  config.appendonly = true;
  TestServer server(config);
  Client client(server);
  client.fill("me", "user:", 0, 10);
  client.fill("a", "user:", 0, 1000);
  client.fill("b", "user:", 500, 1000);
  client("SADD out stale");
  server.engine.flush_before_replies();
  const uint64_t logged = server.engine.persistence.status().log_size;
  EXPECT_EQ(client("SQUERYSTORE out (k2|k3)-k1 3 me a b EX 9"), ":1490");
  server.engine.flush_before_replies();
  EXPECT_LT(server.engine.persistence.status().log_size, logged + 200);
  TestServer restarted(config, server.files.image());
  EXPECT_EQ(Client(restarted)("SCARD out\nTTL out"), ":1490 :9");
}

TEST(Slices, ManyKeysExpireAFewAtATime) {
  TestServer server;
  Client client(server);
  for (int i = 0; i < 3000; ++i) client("SET key:" + std::to_string(i) + " x PX 10");
  server.use_tiny_slices();
  server.world.clock.advance_milliseconds(20);
  server.engine.tick();
  server.engine.run_slice();
  EXPECT_GT(server.engine.keyspace[0].size(), 2800);
  for (int i = 0; i < 200; ++i) server.pass_milliseconds(25);
  EXPECT_EQ(client("DBSIZE"), ":0");
}

TEST(Slices, ALargeValueIsFreedAfterTheReply) {
  for (const char* request : {"DEL big", "SET big text", "FLUSHALL", "PEXPIRE big 0"}) {
    TestServer server;
    Client client(server);
    client.fill("big", "user:", 0, 50000);
    client.send(request);
    EXPECT_TRUE(client.has_output());
    EXPECT_GT(server.engine.keyspace.shared().reclaimer.pending(), 0) << request;
    server.finish_work();
    EXPECT_EQ(server.engine.keyspace.shared().reclaimer.pending(), 0);
  }
}

}  // namespace
}  // namespace venn::test
