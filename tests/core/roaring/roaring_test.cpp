// Agreement with the real CRoaring is tested end to end.

#include <gmock/gmock.h>

#include "core/ids/id_shapes.h"
#include "core/roaring/roaring_support.h"

namespace venn::test {
namespace {

using roaring::Width;

std::string payload_of(std::initializer_list<uint16_t> units, size_t flags_at = 0) {
  std::string bytes(reinterpret_cast<const char*>(units.begin()), 2 * units.size());
  if (flags_at != 0) bytes.insert(flags_at, 1, '\1');
  return bytes;
}

std::string fault_of(std::string_view payload, Width width = Width::k32) {
  try {
    from_roaring(payload, width);
  } catch (const roaring::Error& error) {
    return error.what();
  }
  return "";
}

TEST(Roaring, ReadsBackWhatItWrites) {
  Random random(1);
  for (int round = 0; round < 30; ++round) {
    IdList ids = varied_ids(random);
    EXPECT_EQ(ids_of(from_roaring(to_roaring(table_of(ids), Width::k64), Width::k64)), ids);
    std::erase_if(ids, [](uint64_t id) { return !std::in_range<uint32_t>(from_id(id)); });
    EXPECT_EQ(ids_of(from_roaring(to_roaring(table_of(ids), Width::k32), Width::k32)), ids);
  }
}

TEST(Roaring, JoinsRunsThatTouch) {
  const IdTable table = from_roaring(payload_of({12347, 0, 0, 19, 2, 0, 9, 10, 9}, 4), Width::k32);
  EXPECT_EQ(to_roaring(table, Width::k32), payload_of({12347, 0, 0, 19, 1, 0, 19}, 4));
}

TEST(Roaring, SkipsZerosAndThenOneNewline) {
  const IdList ids = {to_id(1), to_id(10)};
  for (const Width width : {Width::k32, Width::k64}) {
    for (const size_t zeros : {0U, 1U, 32'768U, 100'000U}) {
      const std::string padded = to_roaring(table_of(ids), width) + std::string(zeros, '\0');
      EXPECT_EQ(ids_of(from_roaring(padded, width)), ids);
      EXPECT_EQ(ids_of(from_roaring(padded + "\n", width)), ids);
      for (const std::string& tail : {std::string("x"), std::string("\n\n"), std::string{'\n', 0}})
        EXPECT_THAT(fault_of(padded + tail, width), testing::HasSubstr("bytes follow the end"));
    }
  }
}

// Each bucket holds only its least value.
std::string payload_of_buckets(std::initializer_list<int64_t> highs) {
  std::string payload = payload_of({static_cast<uint16_t>(highs.size()), 0, 0, 0});
  for (const int64_t high : highs)
    payload += to_roaring(table_of({to_id(high << 32)}), Width::k64).substr(8);
  return payload;
}

TEST(Roaring, TakesBucketsInSignedOrUnsignedOrderButNoOther) {
  IdList ids;
  for (const int64_t high : {-2, -1, 0, 1}) ids.push_back(to_id(high << 32));
  EXPECT_EQ(ids_of(from_roaring(payload_of_buckets({-2, -1, 0, 1}), Width::k64)), ids);
  EXPECT_EQ(ids_of(from_roaring(payload_of_buckets({0, 1, -2, -1}), Width::k64)), ids);
  for (const std::string& mixed : {payload_of_buckets({-2, 0, -1}), payload_of_buckets({0, -1, 1}),
                                   payload_of_buckets({-1, -2}), payload_of_buckets({-1, 1, 0})})
    EXPECT_THAT(fault_of(mixed, Width::k64), testing::HasSubstr("buckets are out of order"));
}

TEST(Roaring, NamesEachFault) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {payload_of({12345, 0, 0, 0}), "the cookie is unknown"},
      {payload_of({12346, 0, 1, 1}), "too many containers"},
      {payload_of({12346, 0, 0, 0, 1}), "bytes follow the end"},
      {payload_of({12346, 0, 1, 0, 0, 1, 16, 0, 7, 7}), "an array is out of order"},
      {payload_of({12346, 0, 1, 0, 0, 0, 17, 0, 7}), "offset is wrong"},
      {payload_of({12346, 0, 2, 0, 3, 0, 3, 0, 24, 0, 26, 0, 7, 7}), "containers are out of order"},
      {payload_of({12347, 0, 0, 19, 2, 0, 9, 9, 9}, 4), "runs overlap"},
      {payload_of({12347, 0, 0, 9, 1, 65530, 9}, 4), "passes the end"},
      {payload_of({12347, 0, 0, 0, 0}, 4), "as many values"},
  };
  for (const auto& [payload, fault] : cases)
    EXPECT_THAT(fault_of(payload), testing::HasSubstr(fault));
  EXPECT_THAT(fault_of(payload_of({2, 0, 0, 0, 5, 0, 12346, 0, 0, 0, 5, 0}), Width::k64),
              testing::HasSubstr("buckets are out of order"));
}

TEST(Roaring, RefusesEveryTruncation) {
  const IdList ids = {0, 1, 2, 3, 4, 5, 6, 7, to_id(5), to_id(70'000), UINT64_MAX};
  const std::string whole = to_roaring(table_of(ids), Width::k64);
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_THAT(fault_of(whole.substr(0, size), Width::k64), testing::HasSubstr("ends early"));
}

}  // namespace
}  // namespace venn::test
