// Requests of very many arguments, and commands on long bitmaps.
#include <gmock/gmock.h>

#include "support/in_process_link.h"
#include "support/test_server.h"

namespace venn::test {
namespace {

// The words are `before + number + after`.
std::string with_many(std::string line, const std::string& before, int first, int count,
                      const std::string& after = "") {
  for (int number = first; number < first + count; ++number)
    line.append(" ").append(before).append(std::to_string(number)).append(after);
  return line;
}

class LongRequests : public testing::Test {
 protected:
  static constexpr int kCount = 5000;

  static Config logged() {
    Config config = without_saves();
    config.appendonly = true;
    return config;
  }

  // Leaves it paused.
  void begin(const std::string& request) {
    server.use_tiny_slices();
    worker.send(request);
    ASSERT_FALSE(worker.has_output()) << request.substr(0, 20);
  }

  // Empty if it has to wait.
  std::string answer_at_once(const std::string& request) {
    Client& client = bystanders.emplace_back(server);
    client.send(request);
    return client.replies();
  }

  std::string after_restart(const std::string& request) {
    server.engine.flush_before_replies();
    TestServer restarted(logged(), server.files.image());
    return Client(restarted)(request);
  }

  TestServer server{logged()};
  Client worker{server};
  std::deque<Client> bystanders;
};

TEST_F(LongRequests, GiveTheRepliesOfShortOnes) {
  server.use_tiny_slices();
  for (const std::string& request :
       {with_many("SADD s", "m", 0, kCount) + " m7", with_many("SREM s", "m", 4000, kCount),
        with_many("SMISMEMBER s", "m", 0, kCount), with_many("MSET", "k", 0, 3000, " v"),
        with_many("MGET", "k", 2000, kCount), with_many("EXISTS k1", "k", 0, kCount),
        with_many("TOUCH", "k", 10, kCount), with_many("PFADD h", "e", 0, kCount),
        with_many("PFADD h", "e", 0, kCount), with_many("SADD k1", "m", 0, kCount),
        with_many("ZADD z CH", "1 m", 0, 3000) + " 2 m1",
        with_many("ZADD y", "1 m", 0, 3000) + " x m", with_many("ZMSCORE z", "m", 0, kCount),
        with_many("ZREM z", "m", 9, kCount), with_many("HSET f", "m", 0, 3000, " v"),
        with_many("HMSET f", "m", 2000, 3000, " w"), with_many("HMGET f", "m", 9, kCount),
        with_many("HDEL f", "m", 9, kCount), with_many("UNLINK s y", "k", 100, kCount)}) {
    // A script's commands are never divided.
    server.engine.flush_before_replies();
    TestServer undivided(logged(), server.files.image());
    const std::string expected =
        Client(undivided)("EVAL 'return redis.pcall(unpack(ARGV))' 0 " + request);
    EXPECT_TRUE(worker(request) == expected) << request.substr(0, 20);
  }
  EXPECT_THAT(worker(with_many("MSET odd", "k", 0, kCount, " w")),
              testing::StartsWith("-ERR wrong"));
  EXPECT_EQ(after_restart("DBSIZE\nGET k1\nPFCOUNT h"), worker("DBSIZE\nGET k1\nPFCOUNT h"));
}

TEST_F(LongRequests, KeepOnlyTheUsersOfTheirKeysWaiting) {
  worker(with_many("MSET", "k", 0, kCount, " v"));
  begin(with_many("UNLINK", "k", 0, kCount));
  EXPECT_EQ(answer_at_once("SADD elsewhere x"), ":1");
  for (const char* request : {"GET k4999", "EXISTS k0", "DBSIZE", "SET k4998 again"})
    EXPECT_EQ(answer_at_once(request), "") << request;
  EXPECT_EQ(after_restart("DBSIZE"), ":5001") << "no part may be logged alone";
  server.finish_work();
  EXPECT_EQ(worker.replies(), ":5000");
  EXPECT_EQ(bystanders[1].replies(), "$-1");
  EXPECT_EQ(after_restart("DBSIZE\nGET k4998"), ":2 $\"again\"");
  EXPECT_TRUE(server.engine.locks.is_empty());
}

TEST_F(LongRequests, AreNotCutByTheirKeysDeadline) {
  worker("SADD s old\nPEXPIRE s 10");
  begin(with_many("SADD s", "m", 0, kCount));
  server.world.clock.advance_milliseconds(20);
  EXPECT_EQ(answer_at_once("SCARD s"), "");
  server.pass_milliseconds(0);
  EXPECT_EQ(worker.replies(), ":5000");
  EXPECT_EQ(bystanders[0].replies(), ":0");
  EXPECT_EQ(after_restart("DBSIZE"), ":0");
}

TEST_F(LongRequests, MakeOneEvent) {
  Client listener(server);
  listener(
      "CONFIG SET notify-keyspace-events EA\nSUBSCRIBE __keyevent@0__:sadd __keyevent@0__:srem "
      "__keyevent@0__:del");
  server.use_tiny_slices();
  worker(with_many("SADD s", "m", 0, kCount) + "\n" + with_many("SREM s", "m", 0, 2 * kCount));
  std::string heard;
  for (const Answer& message : listener.receive()) heard += message.items.at(1).text.substr(14);
  EXPECT_EQ(heard, ":sadd:srem:del");
}

TEST_F(LongRequests, ReachAReplicaWhole) {
  TestServer replica;
  Client reader(replica);
  reader("REPLICAOF primary 1");
  InProcessLink link(server, replica);
  link.settle();
  replica.use_tiny_slices();
  server.use_tiny_slices();
  worker("MULTI\n" + with_many("SADD s", "m", 0, kCount) + "\nEXEC");
  worker(with_many("SREM s", "m", 1000, kCount));
  link.settle();
  EXPECT_EQ(reader("SCARD s"), ":1000");
}

TEST_F(LongRequests, BitmapsAreLockedAndNotCopied) {
  worker("SETBIT a 9000000 1\nSETBIT a 1 1\nSETBIT b 5000000 1");
  begin("BITOP OR out a b");
  EXPECT_EQ(answer_at_once("GETBIT a 1"), ":1");
  EXPECT_EQ(answer_at_once("SETBIT a 2 1"), "");
  server.finish_work();
  EXPECT_EQ(worker.replies(), ":1125001");
  EXPECT_EQ(worker("BITCOUNT out\nBITCOUNT a\nBITPOS out 1 1\nBITPOS b 1 625001\nBITPOS b 0"),
            ":3 :3 :5000000 :-1 :0");
  EXPECT_EQ(after_restart("BITCOUNT out"), ":3");
}

}  // namespace
}  // namespace venn::test
