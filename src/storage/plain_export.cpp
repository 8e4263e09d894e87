#include "venn/storage/plain_export.h"

#include <vector>

#include "venn/storage/rdb/reader.h"
#include "venn/storage/rdb/writer.h"

namespace venn {
namespace {

uint64_t strip_member_deadlines(DatabaseHandle database) {
  std::vector<std::string> keys;
  database.stored().expiring_sets().table().scan(
      0, SIZE_MAX, [&](const Value& entry) { keys.emplace_back(entry.label()); });
  uint64_t stripped = 0;
  for (const std::string& key : keys) {
    const Value* set = database.peek(key);  // which removes what is due
    if (set == nullptr || !set->has_member_deadlines()) continue;
    stripped += set->member_deadlines().size();
    Value::Ptr plain = set->clone(key);
    Value::set_member_deadlines(plain, nullptr);
    database.put(std::move(plain), database.deadline(*set));
  }
  return stripped;
}

}  // namespace

uint64_t export_without_deadlines(File& snapshot, const std::string& name, Keyspace& scratch,
                                  File& exported) {
  ByteReader bytes(snapshot, name);
  SkippedKeys skipped;
  rdb::read_snapshot(bytes, scratch, skipped, {.drops_overdue_keys = true});
  uint64_t stripped = 0;
  const Moment moment{scratch.shared().environment.clock.unix_milliseconds()};
  for (Database& database : scratch) stripped += strip_member_deadlines({database, moment});
  rdb::write_snapshot(exported, scratch, skipped, Lineage());
  return stripped;
}

}  // namespace venn
