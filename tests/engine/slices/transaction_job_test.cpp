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
    other.fill("a", "user:", 0, 8000);
    other.fill("b", "user:", 4000, 8000);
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
    server.engine.settle();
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

}  // namespace
}  // namespace venn::test
