#include "venn/core/roaring/reader.h"

#include <algorithm>
#include <string>

#include "venn/core/ids/id_reader.h"

namespace venn::roaring {
namespace {

constexpr size_t kBytesReadInAStep = size_t{32} * 1024;
constexpr size_t kContainersReadInAStep = 512;

}  // namespace

bool Reader::step() {
  WorkingMemory memory;
  Arena arena = memory.arena();
  if (is_read_) return append_some_of_the_rest(arena);
  if (!buckets_left_) buckets_left_ = width_ == Width::k64 ? take_number<uint64_t>() : 1;

  auto* const containers = arena.take<Container>(kContainersReadInAStep);
  size_t count = 0;
  const size_t pause = at_ + kBytesReadInAStep;
  while (!is_read_ && count < kContainersReadInAStep && at_ < pause) {
    if (next_ < count_) {
      containers[count++] = read_container(arena);
    } else if (*buckets_left_ == 0) {
      is_read_ = skip_some_padding();
    } else {
      --*buckets_left_;
      if (!begin_bucket() || std::exchange(is_negative_, true)) continue;
      table_.append(IdBlock(Containers(containers, std::exchange(count, 0))));
      rest_ = std::exchange(table_, {});
    }
  }
  table_.append(IdBlock(Containers(containers, count)));
  return !is_read_ || rest_.size() != 0;
}

void Reader::fail(std::string_view fault) const {
  throw Error("invalid " + std::string(width_ == Width::k64 ? "64" : "32") +
              "-bit Roaring payload: " + std::string(fault) + ", near byte " + std::to_string(at_) +
              ". See docs/roaring.md for what to send from Java or ClickHouse");
}

const char* Reader::take(size_t bytes) {
  if (bytes > payload_.size() - at_) fail("it ends early");
  return payload_.data() + std::exchange(at_, at_ + bytes);
}

template <typename T>
T Reader::take_number() {
  return load<T>(take(sizeof(T)));
}

// Some writers fill their buffer with zeros, and redis-cli ends what it prints with a newline.
// Returns whether the payload has ended.
bool Reader::skip_some_padding() {
  const std::string_view some = payload_.substr(at_, kBytesReadInAStep);
  const size_t zeros = std::min(some.find_first_not_of('\0'), some.size());
  at_ += zeros;
  const std::string_view rest = payload_.substr(at_);
  if (rest.empty() || rest == "\n") return true;
  if (zeros != some.size()) fail("bytes follow the end");
  return false;
}

// Returns whether its members are negative.
bool Reader::begin_bucket() {
  const uint32_t high = width_ == Width::k64 ? take_number<uint32_t>() : 0;
  if (!high_) has_signed_order_ = high > INT32_MAX;
  const uint32_t sign = has_signed_order_ ? uint32_t{1} << 31 : 0;
  if (high_ && (high ^ sign) <= (*high_ ^ sign)) fail("buckets are out of order");
  high_ = high;
  begin_ = at_;
  const auto cookie = take_number<uint32_t>();
  const bool has_runs = low_of(cookie) == kCookieWithRuns;
  if (!has_runs && cookie != kCookie) fail("the cookie is unknown");
  count_ = has_runs ? (cookie >> 16) + 1 : take_number<uint32_t>();
  if (count_ > kChunkSize) fail("there are too many containers");
  next_ = 0;
  run_flags_ = has_runs ? take((count_ + 7) / 8) : nullptr;
  descriptions_ = take(4 * count_);
  offsets_ = has_offsets(has_runs, count_) ? take(4 * count_) : nullptr;
  return high > INT32_MAX;
}

Container Reader::read_container(Arena& arena) {
  const size_t index = next_++;
  const char* const description = descriptions_ + (4 * index);
  const uint64_t key = load<uint16_t>(description);
  const size_t size = size_t{load<uint16_t>(description + 2)} + 1;
  if (index > 0 && key <= load<uint16_t>(description - 4)) fail("containers are out of order");
  if (offsets_ != nullptr && load<uint32_t>(offsets_ + (4 * index)) != at_ - begin_)
    fail("a container's offset is wrong");

  const uint64_t start =
      to_id(static_cast<int64_t>((uint64_t{high_.value_or(0)} << 32) | (key << 16)));
  Container container;
  if (run_flags_ != nullptr &&
      ((load<uint8_t>(run_flags_ + (index / 8)) >> (index % 8)) & 1) != 0) {
    container = read_runs(start, arena);
  } else if (size <= kMaxArraySize) {
    container = read_array(start, size, arena);
  } else {
    auto* const bitmap = arena.take<uint64_t>(kBitmapWords);
    std::memcpy(bitmap, take(kBitmapBytes), kBitmapBytes);
    container =
        Container::of_bitmap(start, bitmap, vector_kernels().count_bits(bitmap, kBitmapWords));
  }
  if (container.size != size) fail("a container does not hold as many values as it says");
  return container.in_form(container.best_form(IdLeaf::kBitmapFloor), arena);
}

Container Reader::read_array(uint64_t start, size_t size, Arena& arena) {
  const std::span lows(arena.take<uint16_t>(size), size);
  std::memcpy(lows.data(), take(lows.size_bytes()), lows.size_bytes());
  if (std::ranges::adjacent_find(lows, std::greater_equal()) != lows.end())
    fail("an array is out of order");
  return Container::of_array(start, lows);
}

// Runs that touch are allowed, and are joined.
Container Reader::read_runs(uint64_t start, Arena& arena) {
  const size_t stored = take_number<uint16_t>();
  const char* pair = take(4 * stored);
  Run* const runs = arena.take<Run>(stored);
  size_t count = 0;
  size_t end = 0;
  for (size_t i = 0; i < stored; ++i, pair += 4) {
    const size_t first = load<uint16_t>(pair);
    if (first < end) fail("runs overlap or are out of order");
    if (count == 0 || first > end) runs[count++].first = low_of(first);
    end = first + load<uint16_t>(pair + 2) + 1;
    if (end > kChunkSize) fail("a run passes the end of its container");
    runs[count - 1].last = low_of(end - 1);
  }
  return Container::of_runs(start, {runs, count}, total_length({runs, count}));
}

// Whole leaves are shared, not copied.
bool Reader::append_some_of_the_rest(Arena& arena) {
  constexpr int kLeavesInAStep = 64;
  IdReader reader(rest_, rest_position_);
  for (int leaves = 0; leaves < kLeavesInAStep && !reader.done(); ++leaves)
    table_.append(reader.take(reader.remaining(), arena));
  if (reader.done()) return false;
  rest_position_ = reader.peek();
  return true;
}

}  // namespace venn::roaring
