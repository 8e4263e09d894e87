#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "support/fake_background.h"
#include "support/fake_file_system.h"
#include "support/world.h"
#include "venn/core/set/value_types.h"
#include "venn/db/database_handle.h"
#include "venn/storage/rdb/reader.h"
#include "venn/storage/rdb/writer.h"

namespace venn::test {

// A keyspace that is saved to a string, and loaded from one. Few members make a value large.
struct Store {
  Store() { config.set_limits.intset_entries = config.set_limits.listpack_entries = 4; }

  std::string save() const {
    std::string bytes;
    rdb::SnapshotWriter(context, {}).write([&](std::string_view part) { bytes += part; });
    return bytes;
  }
  void load(std::string_view snapshot) {
    ByteReader bytes(snapshot, "the snapshot");
    rdb::read_snapshot(bytes, keyspace, skipped, {});
  }
  size_t strings_left_after_flush() {
    keyspace.clear();
    while (keyspace.shared().reclaimer.step() || world.dictionary().sweep_some()) {
    }
    return world.dictionary().size();
  }

  World world;
  Config config;
  Keyspace keyspace{world.environment(), config.set_limits, 1};
  SkippedKeys skipped;
  Lineage lineage;
  FakeFileSystem disk;
  FakeBackground background;
  StorageContext context{config, keyspace, skipped, lineage, disk, background, world.log};
};

// Each member with its cell and its deadline.
using Entries = std::map<std::string, std::string>;

inline Entries entries_of(const Value& value) {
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

// Values of every type and spelling, many of them edited copies of others.
class RandomData {
 public:
  RandomData(Keyspace& keyspace, uint64_t seed, size_t members = 1500)
      : keyspace_(keyspace), random_(seed), members_(members) {}

  void add_values(size_t count) {
    for (size_t added = 0; added < count; ++added) {
      const std::string key = std::to_string(values_.size());
      const bool is_copy = !values_.empty() && random_() % 3 != 0;
      Value::Ptr value = is_copy ? values_[random_() % values_.size()]->clone(key)
                                 : make_empty(kValueTypes.at(1 + (random_() % 3)), key);
      const uint64_t spellings = random_();
      const bool has_deadlines = random_() % 3 == 0;
      for (size_t edits = random_() % (is_copy ? 30 : members_); edits > 0; --edits)
        edit(value, member(spellings >> (3 * (random_() % 2))), has_deadlines);
      values_.push_back(value->clone(key));
      DatabaseHandle(keyspace_[0], moment_).put(std::move(value));
    }
  }

 private:
  std::string member(uint64_t spelling) {
    const uint64_t n = random_() % members_;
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
    const SetContext& sets = keyspace_.shared().sets;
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

  Keyspace& keyspace_;
  std::mt19937_64 random_;
  size_t members_;
  Moment moment_{0, Overdue::kKeep};
  std::vector<Value::Ptr> values_;
};

}  // namespace venn::test
