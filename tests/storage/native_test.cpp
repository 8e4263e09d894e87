// What a server holds, it can save and load in about the same memory.
#include <map>

#include <fmt/format.h>

#include "storage/node.h"
#include "storage/random_data.h"
#include "venn/core/set/value_types.h"
#include "venn/storage/dump.h"

namespace venn::test {
namespace {

std::map<std::string, Entries> entries_in(const Store& store) {
  std::map<std::string, Entries> all;
  store.keyspace[0].keys().scan(0, SIZE_MAX, [&](const Value& value) {
    all[fmt::format("{} {}", name_of(value.type()), value.label())] = entries_of(value);
  });
  return all;
}

TEST(NativeSnapshot, HoldsEveryValueForAnEmptyServerAndForOneWithOtherNumbers) {
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    Store saver;
    RandomData(saver.keyspace, seed).add_values(20);
    for (const size_t other_values : {0U, 10U}) {
      Store loader;
      Keyspace old(loader.world.environment(), loader.config.set_limits, 1);
      RandomData(old, seed + 100).add_values(other_values);
      loader.load(saver.save());
      EXPECT_TRUE(entries_in(loader) == entries_in(saver)) << "seed " << seed;
      old.clear();
      while (old.shared().reclaimer.step()) {
      }
      EXPECT_EQ(loader.strings_left_after_flush(), 0);
    }
  }
}

TEST(NativeSnapshot, PayloadsHoldEveryLargeValue) {
  Store source;
  Store target;
  RandomData(source.keyspace, 7).add_values(20);
  source.keyspace[0].keys().scan(0, SIZE_MAX, [&](const Value& value) {
    if (!value.has_pieces()) return;
    std::string payload;
    dump_compactly(value, [&](std::string_view bytes) { payload += bytes; }).finish();
    const Value::Ptr restored = restore_value("k", payload, target.keyspace.shared().sets);
    EXPECT_TRUE(entries_of(*restored) == entries_of(value)) << value.label();
  });
  EXPECT_EQ(target.strings_left_after_flush(), 0);
}

TEST(NativeSnapshot, ARemovedMemberIsNotInIt) {
  Node node;
  for (int n = 0; n < 200; ++n)
    node.add("set", fmt::format("{}~secret", std::string(size_t(n), 'x')));
  const Moment moment{0};
  DatabaseHandle database(node.keyspace[0], moment);
  const auto is_saved = [&](std::string_view text) {
    node.persistence.save();
    return node.disk.image().at(kDump).find(text) != std::string::npos;
  };
  node.add("set", "withdrawn");
  ASSERT_TRUE(is_saved("withdrawn"));
  const Value::Ptr paused_jobs = database.peek("set")->clone("");
  database.remove_members("set", std::to_array<std::string_view>({"withdrawn"}));
  EXPECT_FALSE(is_saved("withdrawn"));
}

TEST(NativeSnapshot, ALongStringThatKeysShareIsWrittenOnce) {
  constexpr size_t kLength = 50'000;
  Node node;
  std::string text(kLength, '\0');
  std::ranges::generate(text, [&] { return static_cast<char>(node.world.random()); });
  Value::Ptr first = Value::make("first", Encoding::kString, text);
  const Value::Ptr shared = Value::detach(first);
  const Moment moment{0};
  for (const char* key : {"a", "b", "c"})
    DatabaseHandle(node.keyspace[0], moment).put(shared->clone(key));
  node.persistence.save();
  EXPECT_LT(node.disk.image().at(kDump).size(), kLength + 200);
  EXPECT_EQ(node.after_restart(), node.contents());
}

}  // namespace
}  // namespace venn::test
