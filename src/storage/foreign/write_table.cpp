#include "venn/storage/foreign/write_table.h"

#include <algorithm>
#include <array>

#include "venn/core/text.h"

namespace venn {
namespace {

using enum Meaning;

constexpr Reach kAll;
constexpr Reach kCurrent{.redis7 = false};
constexpr Reach kRedis{.redis7 = false, .valkey = false};
constexpr Reach kValkey{.redis7 = false, .redis = false};

struct WriteGroup {
  Meaning meaning;
  Reach reach;
  std::string_view names;
};

// Every write of Redis 8.8 and Valkey 9.1, and whatever else they send a replica.
// clang-format off
constexpr auto kWriteGroups = std::to_array<WriteGroup>({
  // Commands that Venn has.
  {kNamesNoKey, kAll, "exec multi ping publish replconf script select spublish"},
  {kWritesFirstKey, kAll,
   "append decr decrby getdel getex getset incr incrby persist pfadd pfcount pfmerge psetex sadd "
   "sdiffstore setbit setex setnx setrange sinterstore smove spop srem sunionstore"},
  {kWritesSecondKey, kAll, "bitop"},
  {kWritesEveryKey, kAll, "del unlink"},
  {kWritesPairs, kAll, "mset msetnx"},
  {kFlushesDatabase, kAll, "flushdb"},
  {kFlushesAll, kAll, "flushall"},
  {kSet, kAll, "set"},
  {kExpires, kAll, "expire expireat pexpire pexpireat"},
  {kRenames, kAll, "rename renamenx"},
  {kCopies, kAll, "copy"},
  {kMoves, kAll, "move"},
  {kRestores, kAll, "restore"},

  // A peer passes over it, and loses no key by that.
  {kNamesNoKey, kAll, "slotrecord"},

  // Further commands on sets and strings.
  {kWritesFirstKey, kAll, "bitfield incrbyfloat"},
  {kWritesFirstKey, kRedis, "increx"},
  {kWritesSecondKey, kAll, "pfdebug"},
  {kSwapsDatabases, kAll, "swapdb"},
  {kScript, kAll, "eval evalsha"},
  {kSetMany, kCurrent, "msetex"},
  {kDeletesOnCondition, kRedis, "delex"},
  {kDeletesOnCondition, kValkey, "delifeq"},
  {kRestoresAsking, kAll, "restore-asking"},

  // Sorted sets and hashes.
  {kWritesFirstKey, kAll,
   "hdel hincrby hincrbyfloat hmset hset hsetnx zadd zdiffstore zincrby zinterstore zpopmax zpopmin "
   "zrangestore zrem zremrangebylex zremrangebyrank zremrangebyscore zunionstore"},
  {kWritesFirstKey, kCurrent,
   "hexpire hexpireat hgetdel hgetex hpersist hpexpire hpexpireat hsetex"},
  {kNamesNoKey, kAll, "zmpop"},
  // Both peers send GEOADD as ZADD, and a blocking pop as a plain one.
  {kMakesSortedSet, kAll,
   "bzmpop bzpopmax bzpopmin geoadd georadius georadiusbymember geosearchstore"},
  // Other types.
  {kForeignEdit, kAll,
   "linsert lpush lpushx lset rpush rpushx xack xadd xautoclaim xclaim xdel xgroup xreadgroup "
   "xsetid xtrim"},
  {kForeignEdit, kRedis,
   "arinsert armset arset vadd vsetattr xackdel xcfgset xdelex xidmprecord xnack"},
  {kForeignRemoval, kAll, "blmove brpoplpush lmove lpop lrem ltrim rpop rpoplpush"},
  {kForeignRemoval, kRedis, "ardel ardelrange arring arseek vrem"},
  {kForeignAnyKey, kAll, "blmpop blpop brpop lmpop"},
  {kForeignOptionalStore, kAll, "sort"},
  {kFunction, kAll, "function"},

  // The modules that come with Redis 8, by prefix. Each writes only its own type.
  {kForeignAnyKey, kRedis, "_ft. bf. cf. cms. ft. json. tdigest. topk. ts."},

  // These delete keys by slot, or reach out to another server.
  {kNeverSafe, kAll, "migrate"},
  {kNeverSafe, kRedis, "sflush trimslots"},
  {kNeverSafe, kValkey, "cluster"},
});
// clang-format on

// An open-addressed table, a quarter full, since every write from a primary is looked up.
constexpr size_t kWriteSlots = 512;

constexpr size_t first_write_slot(std::string_view name) {
  constexpr unsigned kLowercaseBit = 0x20;
  size_t hash = 0;
  for (const char c : name) hash = (hash * 33) + (static_cast<uint8_t>(c) | kLowercaseBit);
  return hash % kWriteSlots;
}

constexpr std::array<WriteKind, kWriteSlots> index_write_kinds() {
  std::array<WriteKind, kWriteSlots> slots{};
  for (const WriteGroup& group : kWriteGroups) {
    for (std::string_view names = group.names; !names.empty();) {
      const auto size = static_cast<size_t>(std::ranges::find(names, ' ') - names.begin());
      const std::string_view name = names.substr(0, size);
      names.remove_prefix(std::min(size + 1, names.size()));
      size_t slot = first_write_slot(name);
      while (!slots[slot].name.empty()) slot = (slot + 1) % kWriteSlots;
      slots[slot] = {name, group.meaning, group.reach};
    }
  }
  return slots;
}

constexpr auto kWriteKinds = index_write_kinds();

const WriteKind* find_listed_write(std::string_view name) {
  for (size_t slot = first_write_slot(name); !kWriteKinds[slot].name.empty();
       slot = (slot + 1) % kWriteSlots) {
    if (is_word(name, kWriteKinds[slot].name)) return &kWriteKinds[slot];
  }
  return nullptr;
}

}  // namespace

const WriteKind* find_write_kind(std::string_view name) {
  if (const WriteKind* kind = find_listed_write(name)) return kind;
  const size_t dot = name.find('.');
  return dot == std::string_view::npos ? nullptr : find_listed_write(name.substr(0, dot + 1));
}

}  // namespace venn
