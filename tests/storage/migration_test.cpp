#include <fstream>
#include <sstream>

#include "storage/node.h"
#include "venn/storage/dump.h"

namespace venn::test {
namespace {

std::string fixture(const std::string& name) {
  std::ostringstream bytes;
  bytes << std::ifstream(VENN_SOURCE_DIR "/tests/fixtures/" + name, std::ios::binary).rdbuf();
  return bytes.str();
}

// What every fixture holds, besides any foreign types. See tests/fixtures/README.md.
Contents fixture_contents() {
  Contents contents = {
      {"0/short", {"-1", "300"}},
      {"0/medium", {"-70000", "1"}},
      {"0/long", {"-5000000000", "1"}},
      {"0/mixed",
       {"a", "7", "-4000", "30000", "-8000000", "2000000000", "-5000000000", std::string(64, 'm')}},
      {"0/number", {"=-70000"}},
      {"0/repeated", {"=" + std::string(200, 'r')}},
      {"9/expiring", {"a", "@4000000000000"}},
  };
  for (int i = 0; i < 130; ++i) contents["0/names"].insert("user:" + std::to_string(i));
  return contents;
}

Config skipping(Config config = {}) {
  config.skip_foreign_types = true;
  return config;
}

std::string resp(const std::vector<Words>& commands) {
  std::string bytes;
  for (const Words& command : commands)
    encode_request(bytes, std::vector<std::string_view>(command.begin(), command.end()));
  return bytes;
}

TEST(Fixtures, FilesOfEarlierVersionsOpen) {
  EXPECT_EQ(Node({}, {{kDump, fixture("venn-0.1.rdb")}}).load().contents(), fixture_contents());
  Node logged(with_log(), {{kLog, fixture("venn-0.1.aof")}});
  EXPECT_EQ(logged.load().contents(), fixture_contents());
  const auto value = restore_value("k", fixture("venn-0.1.dump"), logged.keyspace.shared().sets);
  EXPECT_EQ(contents_of(*value), fixture_contents()["0/mixed"]);
}

TEST(Fixtures, RdbNineOpens) {
  const Contents expected = {{"0/kept", {"a", "b", "7"}}};
  Node node({}, {{kDump, fixture("venn-rdb-9.rdb")}});
  EXPECT_EQ(node.load().contents(), expected);
  EXPECT_FALSE(node.persistence.lineage().is_unknown());
  const auto value = restore_value("k", fixture("venn-rdb-9.dump"), node.keyspace.shared().sets);
  EXPECT_EQ(contents_of(*value), expected.at("0/kept"));
}

TEST(ForeignTypes, EveryFormIsSkippedAndCounted) {
  const std::map<std::string, Words> counts = {
      {"redis-6.2.rdb", {"2 of type list", "1 of type stream"}},
      {"redis-7.0.rdb", {"1 of type stream", "1 of type function"}},
      {"redis-8.8.rdb", {"1 of type stream", "2 of type array"}},
      {"valkey-9.1.rdb", {"1 of type stream", "1 of type function"}},
  };
  for (const auto& [name, lines] : counts) {
    SCOPED_TRACE(name);
    const Image image = {{kDump, fixture(name)}};
    EXPECT_THROW(Node({}, image).load(), ForeignType);
    Node node(skipping(), image);
    // The end-to-end tests compare the hashes and sorted sets with what the peers make of them.
    EXPECT_THAT(node.load().contents(), testing::IsSupersetOf(fixture_contents()));
    for (const std::string& line : lines) EXPECT_THAT(node.world.log.text, HasSubstr(line));
  }
}

TEST(ForeignTypes, TheRefusalNamesTheKeyAndItsType) {
  EXPECT_THAT(load_error({}, {{kDump, "REDIS0009\x01\3a\nb"}}),
              HasSubstr(R"("dump.rdb" holds the key "a\nb" of type list)"));
}

TEST(ForeignTypes, TheirFileIsNeverOverwritten) {
  const Image image = {{kDump, fixture("redis-8.8.rdb")}};
  Node node(skipping(), image);
  EXPECT_NO_THROW(node.load().persistence.shut_down(true));
  node.add("s", "a");
  node.pass(3'600'000);
  EXPECT_THROW(node.persistence.save(), StorageError);
  EXPECT_THROW(node.persistence.start_save(), StorageError);
  EXPECT_THROW(node.persistence.shut_down(true), StorageError);
  EXPECT_THAT(node.persistence.write_refusal(), IsEmpty());
  EXPECT_TRUE(node.disk.image() == image);

  node.config.dbfilename = "sets.rdb";
  node.persistence.save();
  EXPECT_EQ(node.after_restart(), node.contents());
}

TEST(ForeignTypes, TheirFileStaysProtectedOnceALogHasTakenOver) {
  Node first(skipping(with_log()), {{kDump, fixture("redis-8.8.rdb")}});
  Node second(with_log(), first.load().disk.image());
  EXPECT_THROW(second.load().persistence.save(), StorageError);
  second.disk.remove(kDump);
  second.persistence.save();
  EXPECT_NO_THROW(second.persistence.save());
}

TEST(OldSnapshots, VersionsWithoutAChecksumLoad) {
  using namespace std::string_literals;
  for (const char version : {'1', '2', '3', '4'}) {
    const std::string bytes = "REDIS000"s + version + "\xfe\0\2\1s\2\1a\1b\xff"s;
    EXPECT_EQ(Node({}, {{kDump, bytes}}).load().contents(), (Contents{{"0/s", {"a", "b"}}}));
    EXPECT_THAT(load_error({}, {{kDump, bytes.substr(0, bytes.size() - 1)}}), HasSubstr("ends"));
  }
  EXPECT_THAT(load_error({}, {{kDump, "REDIS0000\xff"}}), HasSubstr("not supported"));
}

bool lacks_keys(const Config& config, const Image& image) {
  return Node(config, image).load().persistence.has_skipped_keys();
}

TEST(SkippedKeys, AreRememberedByEveryFileAlone) {
  Node node(with_log());
  node.load().persistence.save();
  EXPECT_FALSE(lacks_keys(with_log(), node.disk.image()));
  node.persistence.note_skipped_keys();
  node.persistence.flush();
  EXPECT_TRUE(lacks_keys(with_log(), {{kLog, node.disk.contents(kLog)}}));
  node.persistence.save();
  EXPECT_TRUE(lacks_keys({}, {{kDump, node.disk.contents(kDump)}}));
  node.persistence.request_rewrite();
  for (int tick = 0; tick < 3; ++tick) node.pass(1);
  ASSERT_EQ(node.persistence.status().rewrites, 1);
  EXPECT_TRUE(lacks_keys(with_log(), {{kLog, node.disk.contents(kLog)}}));
}

TEST(SkippedKeys, AreRememberedAfterAPowerCutBeforeAnySave) {
  Node node;
  node.load().persistence.save();
  node.persistence.note_skipped_keys();
  EXPECT_TRUE(lacks_keys({}, node.disk.image(FakeFileSystem::Survives::kNothing)));
}

TEST(SkippedKeys, TravelToReplicasUntilASyncLacksNothing) {
  Node lacking(skipping(), {{kDump, fixture("redis-8.8.rdb")}});
  lacking.load().persistence.skipped_keys().set(3, "hash", SkippedKeys::Expiry{1234, false});
  Node replica;
  replica.load().persistence.import_snapshot(*lacking.exported(), {});
  EXPECT_TRUE(replica.persistence.has_skipped_keys());
  EXPECT_EQ(replica.persistence.skipped_keys().find(3, "hash"), (SkippedKeys::Expiry{1234, false}));
  EXPECT_TRUE(lacks_keys({}, replica.disk.image()));

  Node whole;
  replica.persistence.import_snapshot(*whole.load().exported(), {});
  EXPECT_FALSE(replica.persistence.has_skipped_keys());
  EXPECT_FALSE(lacks_keys({}, replica.disk.image()));
}

Image redis_folder(const std::string& first, const std::string& last) {
  return {
      {"appendonlydir/appendonly.aof.manifest",
       "file gone seq 1 type h\nfile one seq 1 type i startoffset 0\n"
       "file \"the base\" seq 2 type b\nfile two seq 2 type i\n"},
      {"appendonlydir/the base", fixture("venn-0.1.rdb")},
      {"appendonlydir/one", first},
      {"appendonlydir/two", last},
  };
}

TEST(RedisLog, AFolderIsTakenOverAndKept) {
  const std::string first =
      "#TS:1\r\n" + resp({{"SELECT", "3"}, {"MULTI"}, {"SADD", "s", "a"}, {"EXEC"}});
  const std::string last = resp({{"SADD", "s", "b"}, {"MULTI"}, {"SADD", "s", "unfinished"}});
  Contents expected = fixture_contents();
  expected.insert({{"3/s", {"a"}}, {"0/s", {"b"}}});

  Node node(with_log(), redis_folder(first, last));
  EXPECT_EQ(node.load().contents(), expected);
  EXPECT_THAT(node.world.log.text, HasSubstr("torn"));
  EXPECT_EQ(node.disk.contents("appendonlydir.imported/two"), last);
  EXPECT_EQ(node.after_restart(FakeFileSystem::Survives::kNothing), expected);
}

TEST(RedisLog, ASnapshotBesideItIsKeptToo) {
  for (Image image : {redis_folder("", ""), Image{{kLog, resp({Words{"SADD", "s", "a"}})}}}) {
    image["dump.rdb"] = "perhaps newer";
    Node node(with_log(), image);
    node.load();
    EXPECT_EQ(node.disk.contents("dump.rdb.imported"), "perhaps newer");
  }
}

TEST(RedisLog, AFolderIsRefusedByNameUnlessItCanBeReadWhole) {
  EXPECT_THAT(load_error({}, redis_folder("", "")), HasSubstr("appendonlydir"));
  EXPECT_THAT(load_error(with_log(), redis_folder("*1\r\n", "")), HasSubstr("not the last file"));
  EXPECT_THAT(load_error(with_log(), redis_folder("", "*1\r\n?")), HasSubstr("offset 4"));
  EXPECT_THAT(load_error(with_log(), {{"appendonlydir/other", ""}}), HasSubstr("manifest"));
  Image image = redis_folder("", "");
  image.erase("appendonlydir/one");
  EXPECT_THAT(load_error(with_log(), image), HasSubstr("is missing"));
  image[kLog] = fixture("venn-0.1.aof");
  EXPECT_THAT(load_error(with_log(), image), HasSubstr("either may be the newer"));
}

TEST(EmptiedLog, IsRefusedWithTheWayOut) {
  EXPECT_THAT(load_error(with_log(), {{kLog, ""}}), HasSubstr("remove it to start with no data"));
  const Image image = {{kLog, ""}, {kDump, fixture("venn-0.1.rdb")}};
  EXPECT_THAT(load_error(with_log(), image), HasSubstr(R"(start from the snapshot "dump.rdb")"));
}

TEST(LoadProgress, ALoadAbandonedAtAnyPointLeavesEveryFileAsItWas) {
  struct Abandoned {};
  const std::string snapshot = fixture("venn-0.1.rdb");
  const std::string commands = resp({Words{"SADD", "s", std::string(600'000, 'm')}});
  Image folder = redis_folder(commands, commands);
  folder[kDump] = snapshot;
  for (const Image& image :
       {folder, Image{{kDump, snapshot}}, Image{{kDump, snapshot}, {kLog, commands}},
        Image{{kDump, snapshot}, {kLog, fixture("venn-0.1.aof") + "torn"}}}) {
    int allowed = 0;
    for (bool is_loaded = false; !is_loaded; ++allowed) {
      Node node(with_log(), image);
      int calls = 0;
      try {
        node.persistence.load([](Texts) {},
                              [&](uint64_t loaded, uint64_t total) {
                                EXPECT_LE(loaded, total);
                                if (++calls > allowed) throw Abandoned();
                              });
        is_loaded = true;
      } catch (const Abandoned&) {
        EXPECT_TRUE(node.disk.image() == image) << allowed;
      }
    }
    EXPECT_GT(allowed, 2);
  }
}

TEST(RedisLog, TheSingleFileOfRedis6IsTakenOverAndKept) {
  const std::string bytes = fixture("venn-0.1.rdb") + resp({Words{"SADD", "s", "a"}});
  Contents expected = fixture_contents();
  expected["0/s"] = {"a"};
  EXPECT_THAT(load_error({}, {{kLog, bytes}}), HasSubstr(kLog));

  Node node(with_log(), {{kLog, bytes}});
  node.disk.before_change = [&] {
    ASSERT_EQ(node.after_restart(FakeFileSystem::Survives::kNames), expected);
  };
  EXPECT_EQ(node.load().contents(), expected);
  EXPECT_EQ(node.disk.contents("appendonly.aof.imported"), bytes);
  EXPECT_THAT(node.disk.contents(kLog), StartsWith("VENNLOG"));
}

}  // namespace
}  // namespace venn::test
