#pragma once

#include <cstdint>
#include <string_view>

// The constants of Redis's snapshot format. See docs/formats.md.
namespace venn::rdb {

// It holds every type but for deadlines on members, and Valkey and every Redis from 5.0 on load it.
inline constexpr uint16_t kVersion = 9;
inline constexpr std::string_view kSignature = "REDIS0009";

// The newest version that both Redis 8 and Valkey load.
inline constexpr uint16_t kLastCommonVersion = 11;
// Venn's own version, which adds sets with deadlines. It is written only where there is such a set,
// and is numbered so that Redis and Valkey refuse it.
inline constexpr uint16_t kVennVersion = 1002;
inline constexpr std::string_view kVennSignature = "VENNDB002";
// Venn's own snapshot, which adds the records of storage/native.
inline constexpr uint16_t kNativeVersion = 1003;
inline constexpr std::string_view kNativeSignature = "VENNDB003";

// After version 11 the two gave the same type numbers to different things.
enum class Dialect : uint8_t { kRedis, kValkey };
inline constexpr uint16_t kFirstValkeyVersion = 80;

inline Dialect dialect_of(uint16_t version) {
  return version >= kFirstValkeyVersion && version < kVennVersion ? Dialect::kValkey
                                                                  : Dialect::kRedis;
}

// The first versions in which a hash's fields have deadlines: Redis 7.4's and Valkey 9.0's.
inline constexpr uint16_t kTimedHashVersion = 12;
inline constexpr std::string_view kTimedHashSignature = "REDIS0012";
inline constexpr std::string_view kValkeySignature = "VALKEY080";
inline std::string_view signature_for_timed_hashes(Dialect dialect) {
  return dialect == Dialect::kValkey ? kValkeySignature : kTimedHashSignature;
}

// A record starts with one of these, or with a value's type.
enum class Opcode : uint8_t {
  kStringPages = 0xB0,  // Venn's own
  kSlotInfo = 0xF4,
  kFunctions = 0xF5,
  kModuleData = 0xF7,
  kIdleTime = 0xF8,
  kFrequency = 0xF9,
  kAuxiliary = 0xFA,
  kSizes = 0xFB,
  kDeadlineMilliseconds = 0xFC,
  kDeadlineSeconds = 0xFD,
  kDatabase = 0xFE,
  kEnd = 0xFF,
};

// The types that Venn holds, by Redis's numbers. The others are in foreign/rdb_types.cpp.
enum class Type : uint8_t {
  kString = 0,
  kSet = 2,
  kSortedSetOfTexts = 3,  // its scores are printed
  kHash = 4,
  kSortedSet = 5,
  kZipmapHash = 9,
  kIntset = 11,
  kZiplistSortedSet = 12,
  kZiplistHash = 13,
  kListpackHash = 16,
  kListpackSortedSet = 17,
  kListpackSet = 20,
  // Hashes whose fields have deadlines. The first two come from Redis 7.4's release candidates.
  kEarlyTimedHash = 22,
  kEarlyTimedListpackHash = 23,
  kTimedHash = 24,
  kTimedListpackHash = 25,
  kSetWithDeadlines = 160,
  kValkeyTimedHash = 161,  // which is stored as kValkeyTimedHashNumber
  kSharedString = 177,
  kSetOfTables = 178,
  kColumns = 179,
};
inline constexpr uint8_t kValkeyTimedHashNumber = 22;

// The first byte of a length, or of a string. Below kLength14 it is the length itself.
enum Prefix : uint8_t {
  kLength14 = 0x40,
  kLength32 = 0x80,
  kLength64 = 0x81,
  kInt8 = 0xC0,
  kInt16 = 0xC1,
  kInt32 = 0xC2,
  kCompressed = 0xC3,
};

// Names of auxiliary fields.
inline constexpr std::string_view kWriterField = "venn-format";
inline constexpr std::string_view kSkippedKeysField = "venn-skipped-keys";
inline constexpr std::string_view kSlotLedgerField = "venn-slots";
// One for each skipped key that expires: a SkippedExpiryHeader, and then the key.
inline constexpr std::string_view kSkippedExpiryField = "venn-skipped-expiry";
inline constexpr std::string_view kLineageField = "venn-lineage";
// The position at which the server stopped cleanly.
inline constexpr std::string_view kResumesField = "venn-resumes";
inline constexpr std::string_view kStreamIdField = "repl-id";
inline constexpr std::string_view kStreamOffsetField = "repl-offset";
inline constexpr std::string_view kStreamDatabaseField = "repl-stream-db";

struct SkippedExpiryHeader {
  int64_t deadline;
  uint32_t database;
  uint32_t is_certain;
};

}  // namespace venn::rdb
