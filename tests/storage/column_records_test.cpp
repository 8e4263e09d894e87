// The records of sorted sets and hashes that no peer's file among the fixtures has.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/members.h"
#include "support/world.h"
#include "venn/platform/storage_error.h"
#include "venn/storage/crc64.h"
#include "venn/storage/dump.h"

namespace venn::test {
namespace {

using namespace std::string_literals;

std::string restored_facts(std::string record, uint16_t version = 12) try {
  World world;
  const SetLimits limits;
  record.append(reinterpret_cast<const char*>(&version), sizeof(version));
  const uint64_t checksum = crc64(record);
  record.append(reinterpret_cast<const char*>(&checksum), sizeof(checksum));
  const Value::Ptr value = restore_value("k", record, {world.hasher, limits, world.dictionary()});
  std::string facts;
  SetView(value.get()).for_each([&](std::string_view member) {
    std::string cell = describe_member(*value, member);
    if (cell.starts_with(std::to_string(kForever))) cell.erase(0, cell.find(' ') + 1);
    facts += std::string(member) + '=' + cell + ';';
  });
  return facts;
} catch (const StorageError&) {
  return "refused";
}

std::string as_blob(char type, const std::string& blob) {
  return std::string{type, static_cast<char>(blob.size())} + blob;
}

TEST(ColumnRecords, OldFormsAreRead) {
  EXPECT_EQ(restored_facts("\x03\x03\1a\0031.5\1b\xFE\1c\xFF"s), "c=-inf;a=1.5;b=inf;");
  EXPECT_EQ(restored_facts(as_blob(9, "\2\1a\1\2xZZ\1b\0\0\xFF"s)), "a=x;b=;");
  // Integers of 4, 8, 16 and 24 bits.
  const std::string ziplist =
      "\x19\0\0\0\x13\0\0\0\4\0"
      "\0\xF2"
      "\2\xFE\xFF"
      "\3\xC0\0\1"
      "\4\xF0\0\0\x80"
      "\xFF"s;
  EXPECT_EQ(restored_facts(as_blob(13, ziplist)), "1=-1;256=-8388608;");
  EXPECT_EQ(restored_facts("\x16\2\x09\1a\1x\0\1b\1y"s), "a=9 x;b=y;");
  EXPECT_EQ(restored_facts(as_blob(23,
                                   "\x0F\0\0\0\3\0"
                                   "\x81"
                                   "a\2"
                                   "\x81x\2"
                                   "\x09\1"
                                   "\xFF"s)),
            "a=9 x;");
}

TEST(ColumnRecords, DamageIsRefused) {
  const std::string one = "\0\0\0\0\0\0\xF0\x3F"s;
  EXPECT_EQ(restored_facts("\x05\2\1b"s + one + "\1a" + one), "a=1;b=1;");
  const std::string repeated = "\x05\2\1a"s + one + "\1a" + one;
  for (const std::string& record :
       {repeated, "\x05\1\1a\0\0\0\0\0\0\xF8\x7F"s, "\x03\1\1a\xFD"s, "\x03\1\1a\1x"s,
        "\x04\2\1a\1x\1a\1y"s, "\x04\0"s, "\x04\2\1a\1x"s, as_blob(9, "\1\1a\xFF"s),
        as_blob(9, "\1\1a\5\0x\xFF"s),
        as_blob(16,
                "\x0A\0\0\0\1\0\x81"
                "a\2\xFF"s),
        "\x16\2\x09\1a\1x\0\1a\1y"s, "\xA1\1\1a\1x"s + one})
    EXPECT_EQ(restored_facts(record), "refused") << quote(record);
  // A Redis 7.0 would be sent a payload of this version.
  EXPECT_EQ(restored_facts("\x16\1\x09\1a\1x"s, 10), "refused");
}

}  // namespace
}  // namespace venn::test
