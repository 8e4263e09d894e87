// Reads the input as a snapshot, as a snapshot's records and as a DUMP payload. Whatever is
// accepted must be written and read again unchanged.
#include <string>

#include "fuzz/property.h"
#include "support/members.h"
#include "support/world.h"
#include "venn/platform/storage_error.h"
#include "venn/storage/crc64.h"
#include "venn/storage/dump.h"
#include "venn/storage/rdb/reader.h"

namespace venn::test {
namespace {

const SetLimits kSmallLimits{
    .intset_entries = 4, .listpack_entries = 4, .sorted_entries = 4, .hash_entries = 4};

// A fuzzer cannot guess a checksum.
std::string with_checksum(std::string bytes) {
  const uint64_t crc = crc64(bytes);
  return bytes.append(reinterpret_cast<const char*>(&crc), sizeof(crc));
}

void check_round_trip(const Value& value, const SetContext& context) {
  const Value::Ptr copy = restore_value(value.label(), dump_value(value), context);
  require(copy->type() == value.type(), "a value keeps its type");
  if (value.is_string()) {
    require(copy->payload() == value.payload(), "a string keeps its bytes");
    return;
  }
  const SetView copied(copy.get());
  require(copied.size() == SetView(&value).size(), "a set keeps its size");
  SetView(&value).for_each([&](std::string_view member) {
    require(describe_member(*copy, member) == describe_member(value, member),
            "a collection keeps its members, with their deadlines and cells");
  });
}

void read_as_snapshot(World& world, std::string_view file) {
  Keyspace keyspace(world.environment(), kSmallLimits, 2);
  ByteReader bytes(file, "the input");
  try {
    SkippedKeys skipped;
    rdb::read_snapshot(bytes, keyspace, skipped, {.skips_foreign_types = true});
  } catch (const StorageError& error) {
    require(std::string_view(error.what()).find("offset") != std::string_view::npos,
            "a refusal gives an offset");
  }
  for (const Database& database : keyspace) {
    database.keys().scan(
        0, SIZE_MAX, [&](const Value& value) { check_round_trip(value, keyspace.shared().sets); });
  }
}

void read_as_payload(World& world, std::string_view payload) {
  const SetContext context{world.hasher, kSmallLimits, world.dictionary()};
  Value::Ptr value;
  try {
    value = restore_value("key", payload, context);
  } catch (const StorageError&) {
    return;
  }
  check_round_trip(*value, context);
}

}  // namespace
}  // namespace venn::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace venn::test;
  const std::string input(as_text(data, size));
  World world;
  read_as_snapshot(world, input);
  read_as_snapshot(world, with_checksum("REDIS0014" + input + "\xFF"));
  read_as_snapshot(world, with_checksum("VALKEY080" + input + "\xFF"));
  read_as_payload(world, with_checksum(input));
  return 0;
}
