#include <deque>

#include <gmock/gmock.h>

#include "support/test_server.h"

namespace venn::test {
namespace {

Config logging_config() {
  Config config = without_saves();
  config.appendonly = true;
  return config;
}

// Each test begins with `worker` between the first and last writes of a transaction.
class MidTransaction : public testing::Test {
 protected:
  void SetUp() override {
    other.fill_scattered("a", 0, 8000);
    other.fill_scattered("b", 4000, 8000);
    other("PEXPIRE a 1000");
    server.use_tiny_slices();
    (*worker)("MULTI\nSADD first x\nSUNIONSTORE out a b\nSCARD a\nSADD last x");
    worker->send("EXEC");
    while (server.engine.keyspace[0].find("first") == nullptr) server.engine.run_slice();
    ASSERT_FALSE(worker->has_output());
  }

  std::string at_once(const std::string& request) {
    other.send(request);
    return other.replies();
  }

  void expect_its_end_then(const std::string& reply) {
    server.finish_work();
    EXPECT_EQ(worker->replies(), "*[:1, :12000, :8000, :1]");
    EXPECT_EQ(other.replies(), reply);
  }

  std::string ends_in_log() {
    server.engine.flush_before_replies();
    TestServer restarted(logging_config(), server.files.image());
    return Client(restarted)("EXISTS first last");
  }

  TestServer server{logging_config()};
  std::unique_ptr<Client> worker = std::make_unique<Client>(server);
  Client other{server};
};

TEST_F(MidTransaction, OtherKeysAndReadersOfItsInputsGoOn) {
  EXPECT_EQ(at_once("SADD elsewhere x"), ":1");
  EXPECT_EQ(at_once("SCARD b"), ":8000");
  expect_its_end_then("");
}

TEST_F(MidTransaction, NobodySeesItHalfDone) {
  for (const char* request : {"EXISTS first last", "DBSIZE", "KEYS *", "SCAN 0", "RANDOMKEY",
                              "SORT b BY nosort GET *", "SAVE", "SADD a late", "FLUSHALL"}) {
    Client client(server);
    client.send(request);
    EXPECT_EQ(client.replies(), "") << request;
  }
  EXPECT_EQ(at_once("EXISTS first last"), "");
  expect_its_end_then(":2");
}

TEST_F(MidTransaction, ItKeepsItsRightsToItsEnd) {
  EXPECT_EQ(at_once("ACL SETUSER default -sadd"), "");
  expect_its_end_then("+OK");
}

TEST_F(MidTransaction, ItsTimeStandsStill) {
  server.world.clock.advance_milliseconds(2000);
  server.engine.tick();
  EXPECT_EQ(at_once("SCARD a"), "");
  expect_its_end_then(":0");
}

TEST_F(MidTransaction, TheLogAndItsRewriteHaveAllOrNone) {
  at_once("SADD elsewhere x");
  at_once("BGREWRITEAOF");
  for (int i = 0; i < 3; ++i) server.engine.tick();
  EXPECT_EQ(ends_in_log(), ":0");
  expect_its_end_then("");
  EXPECT_EQ(ends_in_log(), ":2");
}

TEST_F(MidTransaction, ItEndsThoughItsClientIsKilled) {
  EXPECT_EQ(at_once("CLIENT KILL TYPE normal"), ":1");
  EXPECT_FALSE(worker->session.is_over());
  server.finish_work();
  EXPECT_TRUE(worker->session.is_over());
  EXPECT_EQ(ends_in_log(), ":2");
}

TEST_F(MidTransaction, AShutdownWaitsForIt) {
  at_once("SHUTDOWN");
  EXPECT_FALSE(server.engine.availability.has_stopped);
  expect_its_end_then("");
  server.engine.tick();
  EXPECT_TRUE(server.engine.availability.has_stopped);
  EXPECT_EQ(ends_in_log(), ":2");
}

TEST_F(MidTransaction, ALightOneLetsAWaitingWriterGoFirst) {
  EXPECT_EQ(at_once("SADD b late"), "");
  Client later(server);
  for (const char* request : {"MULTI", "SCARD b", "EXEC"}) later.send(request);
  expect_its_end_then(":1");
  EXPECT_EQ(later.replies(), "+OK +QUEUED *[:8001]");
}

TEST_F(MidTransaction, OneThatPublishesTwiceDoesNotPause) {
  for (const char* request : {"MULTI", "PUBLISH c begin", "SINTERCARD 2 a b", "PUBLISH c end"})
    at_once(request);
  EXPECT_EQ(at_once("EXEC"), "*[:0, :4000, :0]");
}

TEST_F(MidTransaction, OverlappingTransactionsDoNotStarveAWriter) {
  EXPECT_EQ(at_once("SADD b late"), "");
  Client later(server);
  for (const char* request : {"MULTI", "SUNIONCARD 2 a b", "EXEC"}) later.send(request);
  expect_its_end_then(":1");
  EXPECT_EQ(later.replies(), "+OK +QUEUED *[:12001]");
}

TEST(Transaction, LogsAnExpiryAfterTheSwapThatCameBeforeIt) {
  TestServer server(logging_config());
  Client client(server);
  client("SADD k precious\nSELECT 1\nSET k old PX 2\nSELECT 0");
  server.world.clock.advance_milliseconds(10);
  client("MULTI\nSWAPDB 0 1\nGET k\nEXEC");
  TestServer restarted(logging_config(), server.files.image());
  EXPECT_EQ(Client(restarted)("DBSIZE\nSELECT 1\nSCARD k"), ":0 +OK :1");
}

TEST(Transactions, EachOfACrowdOnOneKeyTakesTheSameTurns) {
  const auto turns_for_each = [](size_t count) {
    TestServer server;
    std::deque<Client> clients;
    while (clients.size() < count) clients.emplace_back(server);
    clients[0].fill("a", "user:", 0, 9000);
    server.use_tiny_slices();
    for (Client& client : clients) client("MULTI\nINCR n\nSRANDMEMBER a 300");
    for (Client& client : clients) client.send("EXEC");
    size_t turns = 0;
    for (; server.engine.scheduler.has_turns(); ++turns) {
      server.engine.tick();
      server.engine.scheduler.run_turn();
    }
    for (size_t i = 0; i < count; ++i)
      EXPECT_EQ(clients[i].receive().at(0).items.at(0).text, std::to_string(i + 1));
    return turns / count;
  };
  EXPECT_LE(turns_for_each(400), turns_for_each(20) + 1);
}

TEST(Transactions, AListingKeepsItsInstantWhileAScriptReadsLater) {
  TestServer server;
  Client client(server);
  Client other(server);
  for (int batch = 0; batch < 100; ++batch) {
    std::string request = "SADDEX s PX " + std::to_string((batch + 1) * 1000) + " MEMBERS 100";
    for (int i = 0; i < 100; ++i) request += " user:" + std::to_string((batch * 100) + i);
    other(request);
  }
  other("CLIENT PAUSE 1000000 WRITE");
  server.world.clock.advance_milliseconds(1500);
  client("MULTI\nSMEMBERS s\nSCARD s");
  server.use_tiny_slices();
  int reads = 0;
  for (client.send("EXEC"); !client.has_output(); server.engine.run_slice()) {
    server.world.clock.advance_milliseconds(1000);
    other.send(R"lua(EVAL_RO "return redis.call('SCARD', 's')" 0)lua");
    reads += static_cast<int>(other.receive().size());
  }
  EXPECT_GT(reads, 5);
  const Answer answer = client.receive().at(0);
  EXPECT_EQ(answer.items.at(0).items.size(), 9900);
  EXPECT_EQ(answer.items.at(1).text, "9900");
}

TEST(Transactions, NothingIsDeletedWhoseListingDidNotArrive) {
  TestServer server;
  Client client(server);
  client.fill("q", "user:", 0, 50000);
  client("CONFIG SET client-reply-limit 64kb\nMULTI\nSMEMBERS q\nDEL q\nSCARD q");
  const Answer answer = client.ask("EXEC");
  EXPECT_THAT(answer.items.at(0).text, testing::HasSubstr("client-reply-limit"));
  EXPECT_THAT(answer.items.at(1).text, testing::HasSubstr("not run"));
  EXPECT_EQ(answer.items.at(2).text, "50000");

  // Each of these fits, and the script's reply does not.
  for (const char* key : {"1", "2", "3", "4", "5", "6", "7", "8"})
    client.fill(key, "user:", 0, 3000);
  const Answer all = client.ask(
      R"(EVAL "local all = {} for key = 1, 8 do all[key] = redis.call('SMEMBERS', key) redis.call('DEL', key) end return all" 0)");
  EXPECT_EQ(all.items.at(7).items.size(), 3000);
  EXPECT_TRUE(client.session.outbox.is_open());
}

}  // namespace
}  // namespace venn::test
