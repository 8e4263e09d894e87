#include <gmock/gmock.h>

#include "support/in_process_link.h"

namespace venn::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

// A server with a client. Each has its own seed, and so its own ids.
struct Site {
  explicit Site(uint64_t seed) : server(without_saves(), {}, seed) {}

  const Replication& replication() const { return server.engine.replication; }
  // Full and partial syncs served.
  std::pair<uint64_t, uint64_t> syncs() const {
    return {replication().replicas.stats.full, replication().replicas.stats.partial};
  }

  TestServer server;
  Client client{server};
};

using Syncs = std::pair<uint64_t, uint64_t>;

std::unique_ptr<InProcessLink> connect(Site& primary, Site& replica) {
  auto link = std::make_unique<InProcessLink>(primary.server, replica.server);
  link->settle();
  return link;
}

class Links : public ::testing::Test {
 protected:
  Links() {
    first.client("SADD s a\nSELECT 3\nSET n 1");
    second.client("SADD stale x\nREPLICAOF first 1");
    third.client("REPLICAOF first 1");
  }

  Site first{1};
  Site second{2};
  Site third{3};
};

TEST_F(Links, AFullSyncReplacesTheDataAndTheStreamFollows) {
  const auto link = connect(first, second);
  first.client("INCR n");
  link->settle();
  EXPECT_EQ(second.client("EXISTS stale\nSCARD s\nSELECT 3\nGET n"), R"(:0 :1 +OK $"2")");
  EXPECT_EQ(second.replication().history.offset(), first.replication().history.offset());
  EXPECT_EQ(first.syncs(), Syncs(1, 0));
}

TEST_F(Links, ALostLinkResumesInItsDatabaseWhileTheBacklogReaches) {
  first.client("CONFIG SET repl-backlog-size 1kb");
  auto link = connect(first, second);
  first.client("INCR n");
  link->settle();
  link.reset();
  first.client("INCR n");
  connect(first, second);
  EXPECT_EQ(second.client("SELECT 3\nGET n"), R"(+OK $"3")");
  EXPECT_EQ(first.syncs(), Syncs(1, 1));

  first.client.fill("big", "member:", 0, 5000);
  connect(first, second);
  EXPECT_EQ(second.client("SCARD big"), ":5000");
  EXPECT_EQ(first.syncs(), Syncs(2, 1));
}

TEST_F(Links, AfterAFailoverOnlyAServerThatWentOnAloneSyncsInFull) {
  connect(first, second);
  connect(first, third);
  second.client("REPLICAOF NO ONE\nSADD s kept");
  first.client("SELECT 0\nSADD s lost\nREPLICAOF second 1");
  third.client("REPLICAOF second 1");
  connect(second, third);
  EXPECT_EQ(second.syncs(), Syncs(0, 1));
  connect(second, first);
  EXPECT_EQ(second.syncs(), Syncs(1, 1));
  for (Site* site : {&first, &third})
    EXPECT_EQ(site->client("SMISMEMBER s kept lost"), "*[:1, :0]");
}

TEST_F(Links, AChainCarriesOneHistory) {
  const auto upper = connect(first, second);
  const auto lower = connect(second, third);
  first.client("MULTI\nINCR n\nINCR n\nEXEC");
  upper->settle();
  lower->settle();
  EXPECT_EQ(third.client("SELECT 3\nGET n"), R"(+OK $"3")");
  EXPECT_EQ(third.replication().history.id(), first.replication().history.id());
  EXPECT_EQ(third.replication().history.offset(), first.replication().history.offset());
}

// A replica whose primary is played by the test.
class ForeignStream : public ::testing::Test {
 protected:
  ForeignStream() {
    replica.client("CONFIG SET skip-foreign-types yes\nSADD s a\nREPLICAOF redis 1");
  }

  const std::string& halt_cause() const { return replica.replication().upstream.halt_cause(); }

  Site replica{1};
};

TEST_F(ForeignStream, AWriteInATransactionIsTranslatedWhenItRuns) {
  Client stream(replica.server, Role::kPrimary);
  stream("MULTI\nRPUSH h v\nPEXPIREAT h 4000000000000\nRENAME h s\nSET s v XX KEEPTTL");
  EXPECT_EQ(replica.client("TYPE s"), "+set");
  stream("EXEC");
  EXPECT_EQ(replica.client("GET s\nPEXPIRETIME s"), R"($"v" :4000000000000)");
}

TEST_F(ForeignStream, AHaltEndsItsTransaction) {
  Client stream(replica.server, Role::kPrimary);
  stream("MULTI\nTRIMSLOTS RANGES 1 0 9\nSADD s b\nEXEC\nSADD s c");
  EXPECT_THAT(halt_cause(), HasSubstr("TRIMSLOTS"));
  EXPECT_EQ(replica.client("SCARD s"), ":1");
}

TEST_F(ForeignStream, AReplacementWaitsForATransactionThatReadsItsKey) {
  replica.client("CONFIG SET replica-read-only no");
  replica.client.fill("left", "member:", 0, 20000);
  replica.client.fill("right", "member:", 0, 20000);
  Client stream(replica.server, Role::kPrimary);
  stream("RPUSH h v\nPEXPIREAT h 4000000000000");
  replica.server.use_tiny_slices();
  replica.client.send("MULTI\nSCARD s\nSINTERCARD 2 left right\nSCARD s\nEXEC");
  while (!replica.server.engine.locks.is_keyspace_locked(LockMode::kFrozen))
    replica.server.engine.run_slice();
  stream("RENAME h s\nSET s v KEEPTTL");
  EXPECT_THAT(replica.client.replies(), ::testing::EndsWith("*[:1, :20000, :1]"));
  EXPECT_EQ(replica.client("PEXPIRETIME s"), ":4000000000000");
}

TEST_F(ForeignStream, APeerThatWaitsForItsSnapshotIsDroppedAtTheFirstSkip) {
  Client stream(replica.server, Role::kPrimary);
  Client redis(replica.server);
  redis("REPLCONF listening-port 1\nPSYNC ? -1");
  stream("RPUSH h v");
  replica.server.pass_milliseconds(1);
  EXPECT_FALSE(redis.session.outbox.is_open());
  EXPECT_THAT(Client(replica.server)("PSYNC ? -1"), StartsWith("-NOMASTERLINK Venn has skipped"));
}

}  // namespace
}  // namespace venn::test
