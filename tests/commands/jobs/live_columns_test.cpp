// Jobs on sorted sets and hashes, with a writer at their pauses. A read must answer as if it had
// run alone before those writes, and a write as if after them.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/test_server.h"

namespace venn::test {
namespace {

Config logging_columns() {
  Config config = without_saves();
  config.appendonly = true;
  return config;
}

class LiveColumns : public testing::TestWithParam<const char*> {
 protected:
  LiveColumns() {
    for (Client* client : {&writer, &twin}) {
      fill(*client, "ZADD a", 0, 2000, "{1}.1 {0}");
      fill(*client, "ZADD b", 1000, 2500, "0.{1} {0}");
      fill(*client, "SADD s", 500, 3000, "{0}");
      fill(*client, "ZADD tied", 0, 1500, "0 {0}");
      fill(*client, "HSET h", 0, 1500, "{0} {1}");
      for (int n = 0; n < 2000; n += 25) client->ask(fmt::format("HSET o:{} w {}", member(n), -n));
      client->ask("EXPIRE a 1000");
    }
    server.use_tiny_slices();
  }

  static std::string member(int n) { return (n % 2 == 0 ? "" : "m") + std::to_string(n); }

  static void fill(Client& client, std::string line, int first, int count, const char* entry) {
    for (int n = first; n < first + count; ++n)
      line += ' ' + fmt::format(fmt::runtime(entry), member(n), n * 7 % 100);
    client.ask(line);
  }

  std::vector<std::string> random_writes() {
    std::vector<std::string> writes;
    for (const char* write :
         {"SREM s {0}", "HSET h {0} new", "HDEL h {0}", "HINCRBY o:{0} w 9", "ZADD a {1} {0}",
          "ZREM a {0}", "ZINCRBY b 0.3 {0}", "ZREM b {0}", "ZPOPMIN b", "ZADD tied 0 {0}"}) {
      const std::string any = member(static_cast<int>(random.below(120)) * 25);
      writes.push_back(fmt::format(fmt::runtime(write), any, random.below(100)));
    }
    return writes;
  }

  // Returns the writes that ran during the request. One that is kept waiting is the last.
  std::string run_among_writes(const std::string& request) {
    std::string writes;
    worker.send(request);
    for (int pause = 0; pause < 6 && worker.session.has_job() && late_write.empty(); ++pause) {
      for (const std::string& write : random_writes()) {
        if (!late_write.empty()) break;
        writer.send(write);
        (writer.receive().empty() ? late_write : writes) += write + '\n';
      }
      server.engine.run_slice();
    }
    server.finish_work();
    writer.receive();
    EXPECT_NE(writes, "");
    return writes;
  }

  static std::string contents(Client& client) {
    return client(
        "ZRANGE a 0 -1 WITHSCORES\nZRANGE b 0 -1 WITHSCORES\nZRANGE tied 0 -1\n"
        "ZRANGE out 0 -1 WITHSCORES\nTTL a");
  }

  Random random{1};
  TestServer server{logging_columns()};
  TestServer sequential;
  Client worker{server};
  Client writer{server};
  Client twin{sequential};
  std::string late_write;
};

class LiveColumnReads : public LiveColumns {};

INSTANTIATE_TEST_SUITE_P(, LiveColumnReads,
                         testing::Values("ZRANGE a 0 -1 REV WITHSCORES",
                                         "ZUNION 3 a b s WITHSCORES", "ZINTER 2 a b WITHSCORES",
                                         "ZSCAN a 0 COUNT 5000", "HGETALL h",
                                         "HSCAN h 0 COUNT 5000",
                                         "SORT a BY o:*->w GET o:*->w GET #"));

TEST_P(LiveColumnReads, SeeTheirStart) {
  run_among_writes(GetParam());
  EXPECT_TRUE(worker.receive().at(0).show(true) == twin.ask(GetParam()).show(true));
}

class LiveColumnWrites : public LiveColumns {};

INSTANTIATE_TEST_SUITE_P(, LiveColumnWrites,
                         testing::Values("ZUNIONSTORE out 3 a b s WEIGHTS 0.1 3 7",
                                         "ZINTERSTORE a 3 a b s AGGREGATE MAX",
                                         "ZDIFFSTORE out 2 a b", "ZRANGESTORE out a 5 1500",
                                         "ZREMRANGEBYSCORE a 10 (90", "ZREMRANGEBYRANK a 3 -9",
                                         "ZREMRANGEBYLEX tied [1 [m5", "ZPOPMAX a 1500",
                                         "ZMPOP 2 absent b MIN COUNT 9000"));

TEST_P(LiveColumnWrites, HappenAtTheirEnd) {
  twin(run_among_writes(GetParam()));
  EXPECT_TRUE(worker.replies() == twin(GetParam()));
  twin(late_write);
  const std::string expected = contents(twin);
  EXPECT_TRUE(contents(writer) == expected);
  TestServer restarted(logging_columns(), server.files.image());
  Client client(restarted);
  EXPECT_TRUE(contents(client) == expected);
}

TEST(FieldDeadlines, AReplicaHidesWhatIsDueAndFollowsItsPrimary) {
  TestServer replica;
  Client client(replica);
  client("REPLICAOF 127.0.0.1 1");
  Client stream(replica, Role::kPrimary);
  const int64_t now = replica.world.clock.unix_milliseconds();
  stream(fmt::format("HSET h a 1 b 2 c 3\nHPEXPIREAT h {} FIELDS 2 a b", now + 10));
  replica.pass_milliseconds(10);
  EXPECT_EQ(client("HLEN h\nHGETALL h"), R"(:1 *[$"c", $"3"])");
  stream("HSET h a 4\nHINCRBY h c 1\nHINCRBY h b 1");
  EXPECT_EQ(client("HMGET h a b c"), R"(*[$"4", $-1, $"4"])");
  stream("HPERSIST h FIELDS 1 b");
  EXPECT_EQ(client("HGET h b"), R"($"3")");
}

}  // namespace
}  // namespace venn::test
