// What a server holds, it can save and load in about the same memory.
#include <map>
#include <random>

#include <fmt/format.h>

#include "storage/node.h"
#include "venn/core/set/value_types.h"
#include "venn/storage/crc64.h"
#include "venn/storage/dump.h"

namespace venn::test {
namespace {

// Each member with its cell and its deadline.
using Entries = std::map<std::string, std::string>;

Entries entries_of(const Value& value) {
  if (value.is_string()) return {{"", std::string(value.payload())}};
  Entries entries;
  SetView(&value).for_each([&](std::string_view member) {
    std::string& entry = entries[std::string(member)];
    entry = std::to_string(SetView(&value).deadline_of(member).value_or(0));
    if (value.type() == ValueType::kHash) entry += HashView(&value).find(member).value_or("?");
    if (value.type() == ValueType::kSortedSet)
      entry += fmt::format("{}", SortedSetView(&value).score_of(member).value_or(-1));
  });
  return entries;
}

std::map<std::string, Entries> entries_of(const Node& node) {
  std::map<std::string, Entries> all;
  node.keyspace[0].keys().scan(0, SIZE_MAX, [&](const Value& value) {
    all[fmt::format("{} {}", name_of(value.type()), value.label())] = entries_of(value);
  });
  return all;
}

// Values of every type and spelling, many of them edited copies of others.
class RandomData {
 public:
  RandomData(Node& node, uint64_t seed) : node_(node), random_(seed) {}

  void add_values(size_t count) {
    for (size_t added = 0; added < count; ++added) {
      const std::string key = std::to_string(values_.size());
      const bool is_copy = !values_.empty() && random_() % 3 != 0;
      Value::Ptr value = is_copy ? values_[random_() % values_.size()]->clone(key)
                                 : make_empty(kValueTypes.at(1 + (random_() % 3)), key);
      const uint64_t spellings = random_();
      const bool has_deadlines = random_() % 3 == 0;
      for (size_t edits = random_() % (is_copy ? 30 : 1500); edits > 0; --edits)
        edit(value, member(spellings >> (3 * (random_() % 2))), has_deadlines);
      values_.push_back(value->clone(key));
      DatabaseHandle(node_.keyspace[0], moment_).put(std::move(value));
    }
  }

 private:
  std::string member(uint64_t spelling) {
    const uint64_t n = random_() % 1500;
    switch (spelling % 8) {
      case 0:
        return std::to_string(n);
      case 1:
        return std::to_string(static_cast<int64_t>(n * 0x9E3779B97F4A7C15));
      case 2:
        return std::to_string(n * 977);
      case 3:
        return fmt::format("user:{}", n);
      case 4:
        return fmt::format("{0:08X}-{0:04X}-4ABC-8DEF-{1:012X}", n, n * 0x9E3779B9);
      case 5:
        return fmt::format("{}{}", std::string(150 + (n % 20), 'x'), n);
      case 6:
        return n < 9 ? std::string(n, '\0') : fmt::format("reader{}@example.com", n);
      default:
        return fmt::format("{:o}z{}", n * 0x9E3779B9, n);
    }
  }

  void edit(Value::Ptr& value, std::string_view text, bool has_deadlines) {
    const SetContext& sets = node_.keyspace.shared().sets;
    const bool removes = random_() % 4 == 0;
    const int64_t deadline =
        random_() % 3 == 0 ? kForever : kLastDeadline - static_cast<int64_t>(random_() % 9);
    if (value->type() == ValueType::kSortedSet) {
      SortedSet sorted(value, sets);
      removes ? sorted.remove(text) : sorted.assign(text, static_cast<double>(random_() % 99) / 4);
    } else if (value->type() == ValueType::kHash) {
      Hash hash(value, sets);
      removes ? hash.remove(text) : hash.assign(text, std::string(random_() % 30, 'v'));
      if (has_deadlines) hash.set_deadlines({&text, 1}, deadline);
    } else {
      Set set(value, sets);
      removes ? set.remove(text) : set.add(text);
      if (has_deadlines) set.set_deadlines({&text, 1}, deadline);
    }
  }

  Node& node_;
  std::mt19937_64 random_;
  Moment moment_{0, Overdue::kKeep};
  std::vector<Value::Ptr> values_;
};

void expect_no_string_left(Node& node) {
  node.keyspace.clear();
  while (node.keyspace.shared().reclaimer.step()) {
  }
  while (node.world.dictionary().sweep_some()) {
  }
  EXPECT_EQ(node.world.dictionary().size(), 0);
}

TEST(NativeSnapshot, HoldsEveryValueForAnEmptyServerAndForOneWithOtherNumbers) {
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    Node saver;
    RandomData(saver, seed).add_values(20);
    const auto expected = entries_of(saver);
    saver.persistence.save();
    Node restarted({}, saver.disk.image());
    EXPECT_TRUE(entries_of(restarted.load()) == expected) << "seed " << seed;
    expect_no_string_left(restarted);

    Node replica;
    RandomData(replica, seed + 100).add_values(10);
    replica.persistence.import_snapshot(*saver.exported(), {});
    EXPECT_TRUE(entries_of(replica) == expected) << "seed " << seed;
    expect_no_string_left(replica);
  }
}

TEST(NativeSnapshot, PayloadsHoldEveryLargeValue) {
  Node source;
  Node target;
  RandomData(source, 7).add_values(20);
  source.keyspace[0].keys().scan(0, SIZE_MAX, [&](const Value& value) {
    if (!value.has_pieces()) return;
    std::string payload;
    dump_compactly(value, [&](std::string_view bytes) { payload += bytes; }).finish();
    const Value::Ptr restored = restore_value("k", payload, target.keyspace.shared().sets);
    EXPECT_TRUE(entries_of(*restored) == entries_of(value)) << value.label();
  });
  expect_no_string_left(target);
}

TEST(NativeSnapshot, ARemovedMemberIsNotInIt) {
  Node node;
  for (int n = 0; n < 200; ++n) node.add("set", fmt::format("{}~secret", std::string(size_t(n), 'x')));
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
  for (const char* key : {"a", "b", "c"}) DatabaseHandle(node.keyspace[0], moment).put(shared->clone(key));
  node.persistence.save();
  EXPECT_LT(node.disk.image().at(kDump).size(), kLength + 200);
  EXPECT_EQ(node.after_restart(), node.contents());
}

// With the checksum mended, damage has to be caught by what is read.
TEST(NativeSnapshot, DamageIsRefusedOrLeavesSoundValues) {
  Config small;
  small.set_limits.intset_entries = small.set_limits.listpack_entries = 0;
  Node node(small);
  for (int n = 0; n < 70; ++n) node.add("a", fmt::format("user:{}", 1000 + n));
  for (const char* member : {"1", "2", "3", "4", "70000", "9000000000", "x"}) node.add("a", member);
  const Moment moment{0};
  DatabaseHandle database(node.keyspace[0], moment);
  database.put(database.peek("a")->clone("b"));
  database.set_member_deadlines("b", std::to_array<std::string_view>({"x", "2"}), kLastDeadline);
  node.persistence.save();
  const std::string sound = node.disk.image().at(kDump);
  size_t refused = 0;
  for (size_t at = 0; at < sound.size() - 8; ++at) {
    std::string bytes = sound.substr(0, sound.size() - 8);
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << (node.world.random() % 8)));
    const uint64_t crc = crc64(bytes);
    Node loader(small, {{kDump, bytes.append(reinterpret_cast<const char*>(&crc), sizeof(crc))}});
    if (error_of([&] { loader.load(); }) != "no error") ++refused;
    loader.keyspace[0].keys().scan(0, SIZE_MAX, [&](const Value& value) {
      if (value.is_string()) return;
      EXPECT_EQ(entries_of(value).size(), size_of(value)) << at;
      SetView(&value).for_each([&](auto member) { EXPECT_TRUE(SetView(&value).contains(member)) << at; });
    });
  }
  EXPECT_GT(refused, sound.size() / 4);
}

}  // namespace
}  // namespace venn::test
