#include <random>

#include "storage/node.h"
#include "venn/storage/crc64.h"
#include "venn/storage/dump.h"

namespace venn::test {
namespace {

using namespace std::string_literals;

std::string with_checksum(std::string bytes) {
  const uint64_t crc = crc64(bytes);
  return bytes.append(reinterpret_cast<const char*>(&crc), sizeof(crc));
}

Image snapshot_of(const std::string& records, const std::string& signature = "REDIS0009") {
  return {{kDump, with_checksum(signature + records + "\xFF")}};
}

void fill_with_every_form(Node& node, int count) {
  std::mt19937_64 random(1);
  std::string noise;
  for (int i = 0; i < count; ++i) {
    node.add("names", "user:" + std::to_string(i));
    node.add("ids", std::to_string(static_cast<int64_t>(random()) >> (i % 64)));
    node.add("key:" + std::to_string(i / 10), std::to_string(i), 15);
    noise += std::to_string(random());
  }
  const std::string long_text(static_cast<size_t>(count) * 10, 'x');
  node.run({{"SADD", "mixed", "", "1", "01", "-0", "\0\xFF\r\n"s, long_text},
            {"SADD", "", "-128", "128", "-32769", "2147483648", "-9223372036854775808"},
            {"APPEND", "empty", ""},
            {"APPEND", "compressible", long_text},
            {"APPEND", "noise", noise},
            {"PEXPIREAT", "mixed", "4000000000000"}});
}

TEST(Crc64, MatchesTheCheckValueHoweverItIsSplit) {
  EXPECT_EQ(crc64("123456789"), 0xE9C6D914C4B8D9CA);
  const std::string text = "The quick brown fox jumps over the lazy dog, twice over.";
  uint64_t bytewise = 0;
  for (const char& byte : text) bytewise = crc64({&byte, 1}, bytewise);
  for (size_t cut = 0; cut <= text.size(); ++cut)
    EXPECT_EQ(crc64(text.substr(cut), crc64(text.substr(0, cut))), bytewise);
}

TEST(Rdb, EveryFormSurvivesASave) {
  for (const int count : {1, 100, 40'000}) {
    Node node;
    fill_with_every_form(node, count);
    node.persistence.save();
    EXPECT_THAT(node.disk.contents(kDump), StartsWith("VENNDB003"));
    EXPECT_TRUE(node.after_restart() == node.contents()) << count;
    node.config.snapshot_format = SnapshotFormat::kRdb;
    node.persistence.save();
    EXPECT_THAT(node.disk.contents(kDump), StartsWith("REDIS0009"));
    EXPECT_TRUE(node.after_restart() == node.contents()) << count;
  }
}

TEST(Rdb, LoadedSetsTakeTheMostCompactEncoding) {
  Node node;
  for (int i = 0; i < 500; ++i) node.add("ids", std::to_string(i));
  node.add("names", "a");
  node.persistence.save();
  Node restarted({}, node.disk.image());
  restarted.load();
  EXPECT_EQ(restarted.keyspace[0].find("ids")->encoding(), Encoding::kIntset);
  EXPECT_EQ(restarted.keyspace[0].find("names")->encoding(), Encoding::kListpack);
}

TEST(Rdb, EveryChangedByteAndEveryCutIsRefusedByName) {
  Node node;
  fill_with_every_form(node, 10);
  node.persistence.save();
  const std::string good = node.disk.contents(kDump);
  for (size_t at = 0; at < good.size(); ++at) {
    std::string bad = good;
    bad[at] = static_cast<char>(bad[at] ^ (1 << (at % 8)));
    for (const std::string& bytes : {bad, good.substr(0, at)}) {
      ASSERT_THAT(load_error({}, {{kDump, bytes}}), AllOf(HasSubstr(kDump), HasSubstr("offset")))
          << at;
    }
  }
}

TEST(Rdb, BadRecordsAreNamed) {
  const std::map<std::string, std::string> causes = {
      {"\2\1k\2\1a\1a", "a member twice"},
      {"\0\1k\1a\0\1k\1b"s, "the key \"k\" appears twice"},
      {"\xFE\x10\0\1k\1a"s, "uses database 16"},
      {"\0\1k\x80\xFF\xFF\xFF\xFF"s, "ends inside a record"},
      {"\0\1k\x81\1\0\0\0\0\0\0\0"s, "4 GiB or longer"},
      {"\0\1k\xC3\1\x80\x7F\0\0\0z"s, "impossible length"},
      {"\0\1k\xC3\2\x09\xE0\0"s, "compressed string is invalid"},
      {"\x0B\1k\x0C\2\0\0\0\2\0\0\0\2\0\1\0"s, "intset is invalid"},
      {"\x0B\1k\x0A\2\0\0\0\xFF\xFF\xFF\xFF\1\0"s, "intset is invalid"},
      {"\x14\1k\x0A\x0A\0\0\0\1\0\x85z\2\xFF"s, "listpack is invalid"},
      {"\x14\1k\x0A\x0A\0\0\0\2\0\x81z\2\xFF"s, "listpack is invalid"},
      {"\x14\1k\x0A\x0A\0\0\0\1\0\x81z\3\xFF"s, "listpack is invalid"},
      {"\x63\1k", "unknown type 99"},
  };
  for (const auto& [records, cause] : causes)
    EXPECT_THAT(load_error({}, snapshot_of(records)), HasSubstr(cause));
  EXPECT_THAT(load_error({}, snapshot_of("", "REDIS0000")), HasSubstr("not supported"));
}

TEST(Rdb, OldAndOptionalRecordsAreRead) {
  const std::string module_data = "\xF7\x81moduleid\2\1\3four\4eight...\5\1z\0"s;
  const std::string hints = "\xF4\1\2\3\xF8\5\xF9\7";
  const std::string in_seconds = "\xFD\0\0\0\x7F\0\1k\xC1\xFE\xFF"s;
  const std::string empty_set = "\2\1e\0"s;
  EXPECT_EQ(Node({}, snapshot_of(module_data + hints + in_seconds + empty_set)).load().contents(),
            (Contents{{"0/k", {"=-2", "@2130706432000"}}}));
  const Image unchecked = {{kDump, "REDIS0009\0\1k\1v\xFF\0\0\0\0\0\0\0\0"s}};
  EXPECT_EQ(Node({}, unchecked).load().contents(), (Contents{{"0/k", {"=v"}}}));
}

TEST(Rdb, OnlyAPrimaryDropsOverdueKeys) {
  const Image image = snapshot_of("\xFC\1\0\0\0\0\0\0\0\2\1k\1\1a"s);
  EXPECT_THAT(Node({}, image).load().contents(), IsEmpty());
  Config replica;
  replica.replicaof = Address{"primary", 6379};
  EXPECT_EQ(Node(replica, image).load().contents(), (Contents{{"0/k", {"a", "@1"}}}));
}

TEST(Dump, EveryFormComesBack) {
  Node node;
  fill_with_every_form(node, 3000);
  node.keyspace[0].keys().scan(0, SIZE_MAX, [&](const Value& value) {
    const Value::Ptr copy = restore_value("copy", dump_value(value), node.keyspace.shared().sets);
    EXPECT_EQ(copy->label(), "copy");
    EXPECT_TRUE(contents_of(*copy) == contents_of(value)) << value.label();
  });
}

TEST(Dump, LargeValuesGoAndComeBackInManySteps) {
  Node node;
  fill_with_every_form(node, 40'000);
  node.run({{"APPEND", "half noise", std::string(node.keyspace[0].find("noise")->payload())},
            {"APPEND", "half noise", std::string(800'000, 'x')}});
  for (const char* key : {"names", "ids", "compressible", "noise", "half noise"}) {
    const Value& value = *node.keyspace[0].find(key);
    std::string payload;
    Dumper dumper(value, [&](std::string_view bytes) { payload += bytes; });
    size_t steps = 0;
    for (size_t before = 0; dumper.step(); before = payload.size(), ++steps)
      ASSERT_LT(payload.size() - before, 48'000) << key;
    EXPECT_GT(steps, 8) << key;
    EXPECT_TRUE(is_portable_payload(payload));

    Restorer restorer("copy", payload, node.keyspace.shared().sets);
    for (steps = 0; restorer.step();) ++steps;
    EXPECT_TRUE(!value.is_set() || steps > 20) << key;
    EXPECT_TRUE(contents_of(*restorer.release()) == contents_of(value)) << key;
  }
  EXPECT_LT(dump_value(*node.keyspace[0].find("compressible")).size(), 10'000);
}

TEST(Dump, OnlyVersionsThatBothPeersKnowArePortable) {
  EXPECT_TRUE(is_portable_payload(with_checksum("\2\1\1a\x09\0"s)));
  EXPECT_FALSE(is_portable_payload(with_checksum("\2\1\1a\x0C\0"s)));
  EXPECT_FALSE(is_portable_payload(with_checksum("\2\1\1a\x50\0"s)));
  EXPECT_FALSE(is_portable_payload("short"));
}

TEST(Dump, BadPayloadsGetRedisErrors) {
  Node node;
  const auto restore_error = [&](const std::string& payload) {
    return error_of([&] { restore_value("k", payload, node.keyspace.shared().sets); });
  };
  const std::string good = with_checksum("\2\1\1a\x0B\0"s);
  EXPECT_EQ(restore_error(good), "no error");
  for (size_t size = 0; size < good.size(); ++size)
    EXPECT_EQ(restore_error(good.substr(0, size)), "DUMP payload version or checksum are wrong");
  for (const std::string& body : {"\2\0"s, "\2\2\1a"s, "\2\1\1a!"s, "\x63\0"s})
    EXPECT_EQ(restore_error(with_checksum(body + "\x0B\0"s)), "Bad data format");
  EXPECT_THAT(restore_error(with_checksum("\1\1\1a\x0B\0"s)), HasSubstr("list"));
}

}  // namespace
}  // namespace venn::test
