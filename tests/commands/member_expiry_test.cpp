#include <gmock/gmock.h>

#include "support/in_process_link.h"
#include "venn/storage/crc64.h"

namespace venn::test {
namespace {

using testing::HasSubstr;

class MemberExpiry : public testing::Test {
 protected:
  static Config with_a_log() {
    Config config = without_saves();
    config.appendonly = true;
    return config;
  }

  MemberExpiry() {
    reader("REPLICAOF primary.invalid 6379");
    link.emplace(primary, replica).settle();
  }

  static std::string listed(const std::string& prefix, int first, int count) {
    std::string words = " MEMBERS " + std::to_string(count);
    for (int number = first; number < first + count; ++number)
      words += ' ' + prefix + std::to_string(number);
    return words;
  }

  // Nothing gets a chance to happen in the background.
  void pass(int64_t milliseconds) {
    for (TestServer* server : {&primary, &replica})
      server->world.clock.advance_milliseconds(milliseconds);
  }
  void replicate() { link->settle(); }  // NOLINT(bugprone-unchecked-optional-access)

  // Every member with its deadline, due or not.
  static std::map<std::string, int64_t> stored(TestServer& server, const std::string& key) {
    std::map<std::string, int64_t> members;
    const SetView set(server.engine.keyspace[0].find(key));
    set.for_each([&](std::string_view member) {
      members.emplace(member, set.deadline_of(member).value_or(0));
    });
    return members;
  }
  void expect_copies_of(const std::string& key) {
    replicate();
    writer.receive();
    TestServer replayed(with_a_log(), primary.files.image());
    EXPECT_TRUE(stored(replica, key) == stored(primary, key));
    EXPECT_TRUE(stored(replayed, key) == stored(primary, key));
  }

  TestServer primary{with_a_log()};
  TestServer replica{without_saves(), {}, 2};
  Client writer{primary};
  Client reader{replica};
  std::optional<InProcessLink> link;
};

// Each is the first to come to the set, and must answer as for one that never had those members.
TEST_F(MemberExpiry, EveryReaderIsExactFromTheMillisecond) {
  // clang-format off
  for (const std::string request : {
      "SCARD s", "SISMEMBER s 1", "SMISMEMBER s 1 7", "SMEMBERS s", "SSCAN s 0", "SRANDMEMBER s 9",
      "SRANDMEMBER s -30", "SORT s", "SINTER s other", "SUNION s gone", "SDIFF other s",
      "SINTERCARD 2 other s", "SQUERY k1^k2 2 s other", "SEXPORT s ROARING32", "STTL s MEMBERS 1 1",
      "EXISTS gone", "TYPE gone", "KEYS go*", "SCAN 0 MATCH gone", "TTL gone", "DUMP gone",
      "DUMP s", "EVAL_RO \"return redis.call('SCARD', 's')\" 0"}) {
    // clang-format on
    writer("FLUSHALL\nSADD other 1 2 7 8\nSADD s 7");
    const std::string expected = writer.ask(request).show(true);
    writer("SADDEX s PX 100 MEMBERS 2 1 2\nSADDEX gone PX 100 MEMBERS 1 3");
    replicate();
    pass(99);
    for (Client* client : {&writer, &reader}) EXPECT_NE(client->ask(request).show(true), expected);
    pass(1);
    for (Client* client : {&writer, &reader})
      EXPECT_EQ(client->ask(request).show(true), expected) << request;
  }
}

TEST_F(MemberExpiry, DrawsStayUniformOnAReplica) {
  writer("SADDEX s PX 10" + listed("u", 0, 3000) + "\nSADDEX s PX 99" + listed("u", 0, 5) +
         "\nSADD s 1 2 3 4 5");
  replicate();
  pass(10);
  std::map<std::string, int> counts;
  for (const Answer& drawn : reader.ask("SRANDMEMBER s -10000").items) ++counts[drawn.text];
  EXPECT_EQ(counts.size(), 10);
  for (const auto& [member, count] : counts) EXPECT_NEAR(count, 1000, 130) << member;
}

TEST_F(MemberExpiry, AReplicaThatIsAheadStillTakesARenewal) {
  writer("SADDEX s PX 100 MEMBERS 3 a b c\nSADD s plain");
  replicate();
  reader("WATCH s");
  replica.world.clock.advance_milliseconds(100);
  EXPECT_EQ(reader("MULTI\nEXEC\nSCARD s"), "+OK *-1 :1");
  writer("SPEXPIRE s 500 MEMBERS 1 a\nSPERSIST s MEMBERS 1 b\nSADD s c new");
  replicate();
  EXPECT_EQ(reader("SMISMEMBER s a b c new"), "*[:1, :1, :0, :1]");
  EXPECT_EQ(reader("REPLICAOF NO ONE\nSADD s c\nSCARD s"), "+OK :1 :5");
}

TEST_F(MemberExpiry, UntouchedMembersAreFreedEverywhere) {
  writer("SADDEX s PX 10" + listed("u", 0, 2000) + "\nSADD s plain");
  writer("SADDEX gone PX 10" + listed("", 0, 2000));
  pass(10);
  expect_copies_of("s");
  EXPECT_EQ(stored(primary, "s").size(), 1);
  EXPECT_EQ(reader("DBSIZE"), ":1");
  EXPECT_THAT(writer("INFO"), HasSubstr("expired_subkeys:4000"));
  EXPECT_THAT(reader("INFO"), HasSubstr("sets_with_deadlines:0"));
}

TEST_F(MemberExpiry, ACrowdOfDueMembersHoldsUpOnlyItsOwnReaders) {
  writer("SADDEX s PX 10" + listed("u", 0, 5000) + "\nSADD s plain");
  replicate();
  pass(10);
  for (TestServer* server : {&primary, &replica}) {
    server->use_tiny_slices();
    Client client(*server);
    client.send("SCARD s");
    int slices = 0;
    for (; !client.has_output() && slices < 1000; ++slices) server->engine.run_slice();
    EXPECT_GT(slices, 10);
    EXPECT_EQ(client.replies(), ":1");
  }
}

TEST_F(MemberExpiry, ATransactionSeesOneInstantThoughItPauses) {
  writer("SADDEX s PX 1000" + listed("u", 0, 5000) + "\nSADD s plain");
  primary.use_tiny_slices();
  writer.send("MULTI\nSCARD s\nSUNIONSTORE out s s\nSCARD s\nSCARD out\nEXEC");
  for (int slice = 0; slice < 12; ++slice) primary.engine.run_slice();
  ASSERT_TRUE(writer.session.has_job());
  pass(1000);
  primary.engine.tick();
  EXPECT_EQ(Client{primary}("SCARD s\nSCARD out"), ":1 :1");
  EXPECT_THAT(writer.replies(), HasSubstr("*[:5001, :5001, :5001, :5001]"));
  expect_copies_of("out");
}

TEST_F(MemberExpiry, WhatALargePopLeavesKeepsItsDeadlines) {
  writer("SADDEX s PXAT 1800000900000" + listed("u", 0, 10'000));
  primary.use_tiny_slices();
  Client popper(primary);
  popper.send("SPOP s 9000");
  for (int pause = 0; pause < 30; ++pause, primary.engine.run_slice()) {
    ASSERT_TRUE(popper.session.has_job());
    writer.send("SADDEX s PXAT 1800000700000" + listed("u", 9990 + (pause * 20), 20));
  }
  primary.finish_work();
  EXPECT_EQ(stored(primary, "s").size(), 1590);
  for (const auto& [member, deadline] : stored(primary, "s"))
    ASSERT_EQ(deadline, std::stoi(member.substr(1)) < 9990 ? 1800000900000 : 1800000700000);
  expect_copies_of("s");
}

TEST_F(MemberExpiry, AStoreCarriesDeadlinesAtTheCostOfTheirNumber) {
  for (const std::string prefix : {"", "user:"}) {
    writer.fill("a", prefix, 0, 6000);
    writer.fill("b", prefix, 5700, 6000);
  }
  for (const std::string prefix : {"", "user:"}) {
    writer("SPEXPIREAT a 4000000000000" + listed(prefix, 5600, 300));
    writer("SPEXPIREAT b 5000000000000" + listed(prefix, 5800, 300));
  }
  const auto a = stored(primary, "a");
  const auto b = stored(primary, "b");
  std::map<std::string, std::map<std::string, int64_t>> expected = {{"SUNIONSTORE", b}};
  for (const auto& [member, deadline] : a) {
    const int64_t other = b.contains(member) ? b.at(member) : 0;
    expected["SUNIONSTORE"][member] = std::max(deadline, other);
    if (other == 0) expected["SDIFFSTORE"][member] = deadline;
    if (other != 0) expected["SINTERSTORE"][member] = std::min(deadline, other);
  }
  primary.use_tiny_slices();
  for (const auto& [verb, members] : expected) {
    int pauses = 0;
    for (writer.send(verb + " out a b"); writer.session.has_job(); ++pauses)
      primary.engine.run_slice();
    EXPECT_LT(pauses, 50) << verb;
    EXPECT_TRUE(stored(primary, "out") == members) << verb;
    writer.receive();
  }
}

TEST_F(MemberExpiry, RestoreLeavesOutWhatIsDueByThen) {
  writer("SADDEX s PX 10" + listed("u", 0, 300) + "\nSADDEX s PX 50 MEMBERS 1 7\nSADD s plain");
  const std::string restore = "RESTORE copy 0 " + quote(writer.ask("DUMP s").text) + " REPLACE";
  pass(10);
  EXPECT_THAT(writer("MULTI\n" + restore + "\nSPTTL copy MEMBERS 3 u1 7 plain\nEXEC"),
              HasSubstr("*[:-2, :40, :-1]"));
  expect_copies_of("copy");
}

TEST_F(MemberExpiry, ADamagedPayloadIsRefused) {
  using namespace std::string_literals;
  const auto restore = [&](const std::string& body, const std::string& version = "\xea\3") {
    std::string payload = '\xa0' + body + version;
    payload.append(std::bit_cast<std::array<char, 8>>(crc64(payload)).data(), 8);
    return writer("RESTORE s 0 " + quote(payload));
  };
  const std::string last = "\x81\0\0\x3f\xff\xff\xff\xff\xff"s;
  const std::string too_late = "\x81\0\0\x40\0\0\0\0\0"s;
  for (const std::string& body :
       {"\0"s, "\1" + too_late + "\1x", "\2" + last + "\1x\0\1x"s, last + last + "\1x"})
    EXPECT_EQ(restore(body), "-ERR Bad data format");
  EXPECT_EQ(restore("\1" + last + "\1x", "\x0b\0"s), "-ERR Bad data format");
  EXPECT_EQ(restore("\1" + last + "\1x"), "+OK");
}

}  // namespace
}  // namespace venn::test
