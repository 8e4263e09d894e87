#include "venn/storage/foreign/translator.h"

#include <fmt/format.h>

#include "storage/node.h"
#include "venn/resp/words.h"
#include "venn/storage/foreign/portability.h"

namespace venn::test {
namespace {

// Payloads of DUMP's, whose checksums nothing here reads.
constexpr std::string_view kOldSet = R"("\x02\x01\x01a\x09\x0012345678")";
constexpr std::string_view kRedisSet = R"("\x02\x01\x01a\x0e\x0012345678")";
constexpr std::string_view kValkeySet = R"("\x02\x01\x01a\x50\x0012345678")";
constexpr std::string_view kList = R"("\x01\x01\x01a\x0b\x0012345678")";

template <typename Use>
auto with_words(std::string line, Use use) {
  std::vector<std::string_view> words;
  EXPECT_TRUE(split_words(line, words));
  return use(words);
}

// A replica that holds the set "s" in databases 0 and 1.
class Translating : public ::testing::Test {
 protected:
  Translating() {
    node.config.skip_foreign_types = true;
    node.load().add("s", "a");
    node.add("s", "a", 1);
  }

  // "run", "halt: cause", or the commands in its place.
  std::string of(std::string line, size_t database = 0) {
    const Translation translation = with_words(
        std::move(line), [&](Texts words) { return translator.translate(database, words); });
    if (translation.action == Translation::Action::kRun) return "run";
    if (translation.action == Translation::Action::kHalt) return "halt: " + translation.cause;
    std::string text;
    for (const auto& command : translation.commands)
      text += fmt::format("{};", fmt::join(command, " "));
    return text;
  }

  // What a string would inherit under that name after these writes to a list "h" that expires.
  std::string inherited(const Words& writes, const std::string& key = "h", size_t database = 0) {
    for (const char* line : {"FLUSHALL", "RPUSH h v", "PEXPIREAT h 4000000000000"}) of(line);
    for (const std::string& line : writes) of(line);
    const std::string set = of("SET " + key + " v KEEPTTL", database);
    return set.starts_with("halt") ? "unknown" : set.substr(set.rfind(' ') + 1);
  }

  Node node;
  Translator translator{node.config, node.keyspace, node.persistence, node.world.log};
};

TEST_F(Translating, OrdinaryWritesRunAsTheyAre) {
  for (const char* line :
       {"sadd s b", "SET k v", "SET k v XX", "SET k v KEEPTTL", "DEL a b", "PING", "RENAME s t",
        "PEXPIREAT s 1", "BITFIELD k SET u8 0 1", "NEWCOMMAND"})
    EXPECT_EQ(of(line), "run") << line;
  EXPECT_FALSE(node.persistence.has_skipped_keys());
}

TEST_F(Translating, ConditionsHeldAndAreLeftOut) {
  node.config.skip_foreign_types = false;
  EXPECT_EQ(of("DELEX s"), "DEL s;");
  EXPECT_EQ(of("SET k v IFNE xx PXAT 5"), "SET k v PXAT 5;");
  EXPECT_EQ(of("MSETEX 2 a 1 nx 2 XX KEEPTTL"), "SET a 1 KEEPTTL;SET nx 2 KEEPTTL;");
  EXPECT_EQ(of("RESTORE-ASKING k 0 x"), "RESTORE k 0 x;");
  EXPECT_FALSE(node.persistence.has_skipped_keys());
}

TEST_F(Translating, OtherTypesHaltUnlessSkippedAndAreThenRemembered) {
  node.config.skip_foreign_types = false;
  EXPECT_THAT(of("rpush h v"), HasSubstr(R"("RPUSH": it writes a type that Venn lacks)"));
  EXPECT_THAT(of(fmt::format("RESTORE k 0 {}", kList)), StartsWith("halt"));
  EXPECT_EQ(of("FUNCTION FLUSH"), "");
  EXPECT_FALSE(node.persistence.has_skipped_keys());
  node.config.skip_foreign_types = true;
  EXPECT_EQ(of("JSON.SET j $ 1"), "");
  EXPECT_TRUE(node.persistence.has_skipped_keys());
  EXPECT_THAT(of("TRIMSLOTS RANGES 1 0 9"), StartsWith("halt"));
  EXPECT_THAT(of("GEOADD g 1 1 a"), HasSubstr("geospatial"));
  EXPECT_THAT(of("EVAL 'return 1' 0"), StartsWith("halt"));
}

TEST_F(Translating, WhatASkippedKeyOverwritesIsDeleted) {
  of("RPUSH h v");
  for (const std::string& line : Words{"RENAME h s", "COPY h s REPLACE", "SORT l STORE t STORE s",
                                       "SORT l STORE s BY store GET store",
                                       fmt::format("RESTORE-ASKING s 0 {} REPLACE", kList)})
    EXPECT_EQ(of(line), "DEL s;") << line;
  EXPECT_EQ(of("COPY h s DB 1 REPLACE"), "SELECT 1;DEL s;SELECT 0;");
  EXPECT_EQ(of("SET h v XX"), "SET h v;");
  EXPECT_EQ(of("RENAME s h"), "run");
}

TEST_F(Translating, AStringInheritsTheDeadlineOfASkippedKey) {
  const std::string deadline = "4000000000000;";
  EXPECT_EQ(inherited({"RPUSH h w", "PUBLISH h h", "SADD other h", "MSET other h"}), deadline);
  EXPECT_EQ(inherited({"RENAME h i"}, "i"), deadline);
  EXPECT_EQ(inherited({"COPY h i DB 2"}, "i", 2), deadline);
  EXPECT_EQ(inherited({"COPY h i"}), deadline);
  EXPECT_EQ(inherited({"MOVE h 2"}, "h", 2), deadline);
  EXPECT_EQ(inherited({"SWAPDB 0 2"}, "h", 2), deadline);
  EXPECT_EQ(inherited({"LPOP h", "EXPIREAT h 5000000000"}), "5000000000000;");
  EXPECT_EQ(inherited({fmt::format("RESTORE h 7 {} REPLACE ABSTTL", kList)}), "7;");
  for (const char* ending : {"PERSIST h", "DEL a h", "MSET a 1 h 2", "SET h v", "BITOP AND h a",
                             "RENAME h i", "RENAME i h", "RENAME s h", "MOVE h 2", "SWAPDB 0 2",
                             "ZDIFFSTORE h 1 z", "FLUSHDB", "FLUSHALL", "DELEX h"})
    EXPECT_EQ(inherited({ending}), "KEEPTTL;") << ending;
  for (const char* doubt : {"LPOP h", "LMPOP 2 a h LEFT"}) EXPECT_EQ(inherited({doubt}), "unknown");
}

TEST_F(Translating, DeadlinesOfEmptiedKeysDoNotPileUp) {
  for (int n = 0; n < 1000; ++n) {
    for (const char* line : {"RPUSH l{} a", "PEXPIREAT l{} 1", "LPOP l{}"})
      of(fmt::format(fmt::runtime(line), n));
  }
  EXPECT_LT(node.persistence.skipped_keys().expiries().at(0).size(), 10);
}

TEST(Portability, EachPeerLacksSomeOfTheOthersWrites) {
  const auto reach = [](std::string line) { return with_words(std::move(line), reach_of); };
  const auto restore = [](std::string_view payload) {
    return fmt::format("RESTORE k 0 {}", payload);
  };
  for (const std::string& line :
       Words{"SADD s a b", "SET k ifne PXAT 1", "BITOP xor k a", restore(kOldSet)})
    EXPECT_TRUE(with_words(line, is_portable)) << line;
  for (const std::string& line : Words{"SET k v IFNE a", "BITOP ONE k a", restore(kRedisSet)})
    EXPECT_EQ(reach(line), (Reach{.redis7 = false, .valkey = false})) << line;
  EXPECT_EQ(reach(restore(kValkeySet)), (Reach{.redis7 = false, .redis = false}));
  EXPECT_EQ(reach("ZUNIONSTORE k 1 count"), Reach{});
  EXPECT_EQ(reach("ZUNIONSTORE k 1 z AGGREGATE COUNT"), (Reach{.redis7 = false, .valkey = false}));
  EXPECT_EQ(reach("HPERSIST h FIELDS 1 f"), Reach{.redis7 = false});
  EXPECT_EQ(reach("SWAPDB 0 1"), Reach{});
  EXPECT_EQ(reach("SET k v IFEQ ifne"), Reach{.redis7 = false});
  EXPECT_EQ(reach("MSETEX 1 k v"), Reach{.redis7 = false});
  EXPECT_EQ(reach("DELEX k"), (Reach{.redis7 = false, .valkey = false}));
  EXPECT_EQ(reach("SQUERYSTORE k 1 a a"), (Reach{false, false, false}));
}

}  // namespace
}  // namespace venn::test
