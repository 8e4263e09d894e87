#include <string>

#include <gtest/gtest.h>

#include "venn/core/hll/counter.h"

namespace venn::hll {
namespace {

using namespace std::string_literals;

constexpr size_t kSparseMaxBytes = 3000;

Value::Ptr string_value(std::string_view bytes = "") {
  return Value::make("key", Encoding::kString, bytes);
}

std::string with_header(char form, const std::string& registers) {
  return "HYLL"s + form + std::string(10, '\0') + '\x80' + registers;
}

Value::Ptr counter_of_elements(int first, int end, size_t sparse_max_bytes = kSparseMaxBytes) {
  Value::Ptr value = string_value();
  Counter counter(value, sparse_max_bytes);
  for (int i = first; i < end; ++i) counter.raise(observe("element:" + std::to_string(i)));
  return value;
}

uint64_t estimate_of(std::string_view bytes) {
  check(bytes);
  Registers registers;
  merge(bytes, registers);
  return registers.estimate();
}

// What Redis 8.8 answers to PFCOUNT, and the length and FNV-1a hash of its answer to GET.
struct Recorded {
  uint64_t count;
  size_t length;
  uint64_t digest;
};

void expect_as_recorded(const Value::Ptr& value, const Recorded& recorded) {
  uint64_t digest = 0xcbf29ce484222325;
  for (const char c : value->payload()) digest = (digest ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  EXPECT_EQ(estimate_of(value->payload()), recorded.count);
  EXPECT_EQ(value->payload().size(), recorded.length);
  EXPECT_EQ(digest, recorded.digest) << "for a count of " << recorded.count;
}

TEST(HyperLogLog, HasTheBytesAndCountsOfRedis) {
  expect_as_recorded(counter_of_elements(0, 0), {0, 18, 0x524bc36d036c0579});
  expect_as_recorded(counter_of_elements(0, 1), {1, 21, 0x5db2e01c33707b73});
  expect_as_recorded(counter_of_elements(0, 100), {99, 285, 0x67b325af879902d0});
  expect_as_recorded(counter_of_elements(0, 1600), {1604, 2886, 0x22e4803bacfaadbc});
  expect_as_recorded(counter_of_elements(0, 1700), {1706, 12304, 0xe5e0159a33b41423});
  expect_as_recorded(counter_of_elements(0, 200'000), {198321, 12304, 0xb5295006a1427173});
}

TEST(HyperLogLog, HashesElementsOfEveryLengthAsRedisDoes) {
  Value::Ptr value = string_value();
  Counter counter(value, kSparseMaxBytes);
  for (size_t length = 0; length < 40; ++length) counter.raise(observe(std::string(length, 'x')));
  expect_as_recorded(value, {40, 130, 0x5c881e15d7951ed1});
}

TEST(HyperLogLog, MergesToTheBytesOfRedis) {
  const auto merged = [](int size) {
    Registers registers;
    merge(counter_of_elements(0, size)->payload(), registers);
    merge(counter_of_elements(size / 2, 2 * size)->payload(), registers);
    Value::Ptr value = string_value();
    Counter(value, kSparseMaxBytes).raise_all(registers);
    return value;
  };
  expect_as_recorded(merged(300), {602, 1229, 0xa05f292e1bb23851});
  expect_as_recorded(merged(1000), {2004, 12304, 0xcce1885576faad71});
  expect_as_recorded(merged(5000), {10017, 12304, 0xf1d8d3e8afaeb877});
}

TEST(HyperLogLog, TheSparseFormHoldsTheSameRegistersAsTheDense) {
  Value::Ptr sparse = counter_of_elements(0, 3000, SIZE_MAX);
  ASSERT_FALSE(is_dense(sparse->payload()));
  Counter(sparse, 0).make_dense();
  EXPECT_EQ(sparse->payload(), counter_of_elements(0, 3000, 0)->payload());
}

TEST(HyperLogLog, TurnsDenseOnAValueOver32) {
  Value::Ptr value = string_value();
  Counter counter(value, kSparseMaxBytes);
  EXPECT_TRUE(counter.raise({kRegisterCount - 1, 32}));
  EXPECT_FALSE(is_dense(value->payload()));
  EXPECT_TRUE(counter.raise({kRegisterCount - 1, 33}));
  EXPECT_EQ(value->payload(), with_header(0, std::string(kDenseSize - 1, '\0') + '\x84'));
}

TEST(HyperLogLog, OnlyARisingRegisterMakesTheCachedCountStale) {
  Value::Ptr value = string_value();
  Counter counter(value, kSparseMaxBytes);
  counter.raise(observe("a"));
  counter.cache_count(1);
  EXPECT_FALSE(counter.raise(observe("a")));
  EXPECT_EQ(cached_count(value->payload()), 1);
  EXPECT_TRUE(counter.raise(observe("b")));
  EXPECT_EQ(cached_count(value->payload()), std::nullopt);
  EXPECT_EQ(value->payload().substr(8, 8), "\1\0\0\0\0\0\0\x80"s);
}

TEST(HyperLogLog, RefusesOtherStrings) {
  for (const std::string& bytes :
       {""s, "HYLL"s, "hyll" + with_header(1, "\x7f\xff").substr(4), with_header(2, "\x7f\xff"),
        with_header(0, std::string(kDenseSize - 1, '\0')),
        with_header(0, std::string(kDenseSize + 1, '\0'))})
    EXPECT_THROW(check(bytes), NotACounter);
}

TEST(HyperLogLog, RefusesRunsThatDoNotTotalTheRegisters) {
  std::string wrapping;  // past 2^32, were it summed unchecked
  for (int i = 0; i < (1 << 18) + 1; ++i) wrapping += "\x7f\xff";
  for (const std::string& runs :
       {""s, "\x7f"s, "\x7f\xfe"s, "\x7f\xff\0"s, "\x7f\xfe\x83"s, wrapping})
    EXPECT_THROW(estimate_of(with_header(1, runs)), Corrupt);

  Value::Ptr cut = string_value(with_header(1, "\x7f\xfe"));
  EXPECT_THROW(Counter(cut, kSparseMaxBytes).raise({kRegisterCount - 1, 1}), Corrupt);
  EXPECT_THROW(Counter(cut, kSparseMaxBytes).make_dense(), Corrupt);
  EXPECT_EQ(cut->payload(), with_header(1, "\x7f\xfe"));
}

TEST(HyperLogLog, CorrectsForRegistersAtTheirGreatestValue) {
  std::string registers;
  while (registers.size() < kDenseSize) registers += "\xf3\x0c\xc3";  // 51, 51, 48, 48
  // Redis 8.8's count. The last digits depend on whether the compiler fuses multiply and add.
  EXPECT_NEAR(static_cast<double>(estimate_of(with_header(0, registers))), 6189278822139345920.0,
              1e5);
}

TEST(HyperLogLog, AnImpossibleCountSaturates) {
  EXPECT_EQ(estimate_of(with_header(0, std::string(kDenseSize, '\xff'))), INT64_MAX);
}

}  // namespace
}  // namespace venn::hll
