#pragma once

#include <cstdint>
#include <string_view>

namespace venn {

// What a write from Redis or Valkey means for Venn's types. A primary sends only the writes
// that changed something, so every condition in one has held.
enum class Meaning : uint8_t {
  // These run as they are, and so halt the stream if Venn has no such command.
  kNamesNoKey,
  kWritesFirstKey,
  kWritesSecondKey,
  kWritesEveryKey,
  kWritesPairs,
  kFlushesDatabase,
  kFlushesAll,
  kSwapsDatabases,
  kScript,

  // These are replaced if they act on a skipped key, or have an option that Venn does not need.
  kSet,
  kExpires,
  kRenames,
  kCopies,
  kMoves,
  kRestores,

  // From here on none runs as it is. These are other spellings of what Venn does.
  kSetMany,
  kDeletesOnCondition,
  kRestoresAsking,

  // These are of types that Venn lacks.
  kForeignEdit,           // which never removes its key
  kForeignRemoval,        // which may empty its first key
  kForeignAnyKey,         // which may empty a key in any argument
  kForeignStore,          // which overwrites its first key, of whatever type
  kForeignOptionalStore,  // likewise, for the key after STORE
  kFunction,

  // These always halt.
  kMakesSortedSet,  // in a way that Venn cannot compute
  kNeverSafe,
};

// A Redis gives no version, so one that shows no sign of being 8 or later is taken for 7.0.
enum class ServerKind : uint8_t { kRedis7, kRedis, kValkey, kVenn };

// The servers that apply a write.
struct Reach {
  // A Venn applies it, or else halts and says so.
  bool includes(ServerKind kind) const {
    if (kind == ServerKind::kRedis7) return redis7;
    return kind == ServerKind::kVenn || (kind == ServerKind::kRedis ? redis : valkey);
  }
  void narrow_to(const Reach& other) {
    *this = {redis7 && other.redis7, redis && other.redis, valkey && other.valkey};
  }

  bool redis7 = true;
  bool redis = true;
  bool valkey = true;

  bool operator==(const Reach&) const = default;
};

inline constexpr Reach kOnlyVenn{false, false, false};

struct WriteKind {
  std::string_view name;
  Meaning meaning;
  Reach reach;
};

// In any letter case. Null for a command that neither Redis nor Valkey is known to send.
const WriteKind* find_write_kind(std::string_view name);

}  // namespace venn
