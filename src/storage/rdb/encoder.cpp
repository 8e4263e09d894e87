#include "venn/storage/rdb/encoder.h"

#include <utility>

#include <liblzf/lzf.h>

#include "venn/core/set/set.h"
#include "venn/core/set/value_types.h"
#include "venn/storage/crc64.h"

namespace venn::rdb {

Encoder::Encoder(Sink sink, size_t buffer_size, Dialect dialect)
    : sink_(std::move(sink)),
      dialect_(dialect),
      buffer_(buffer_size, '\0'),
      next_(buffer_.data()) {}

void Encoder::raw(std::string_view bytes) {
  if (bytes.size() > room()) [[unlikely]] {
    flush();
    if (bytes.size() > room()) {
      emit(bytes);
      return;
    }
  }
  next_ = copy_bytes(next_, bytes);
}

void Encoder::length(uint64_t length) {
  if (length < kLength14) {
    fixed(static_cast<uint8_t>(length));
  } else if (length < (1U << 14)) {
    fixed(__builtin_bswap16(static_cast<uint16_t>((uint64_t{kLength14} << 8) | length)));
  } else if (length <= UINT32_MAX) {
    fixed(kLength32);
    fixed(__builtin_bswap32(static_cast<uint32_t>(length)));
  } else {
    fixed(kLength64);
    fixed(__builtin_bswap64(length));
  }
}

void Encoder::string(std::string_view text) {
  length(text.size());
  raw(text);
}

void Encoder::integer(int64_t number) {
  if (std::in_range<int8_t>(number)) {
    fixed(kInt8);
    fixed(static_cast<int8_t>(number));
  } else if (std::in_range<int16_t>(number)) {
    fixed(kInt16);
    fixed(static_cast<int16_t>(number));
  } else if (std::in_range<int32_t>(number)) {
    fixed(kInt32);
    fixed(static_cast<int32_t>(number));
  } else {
    string(Decimal(number).text());
  }
}

void Encoder::compressed_header(size_t compressed_size, size_t size) {
  fixed(kCompressed);
  length(compressed_size);
  length(size);
}

// Bitmaps and counters shrink well. Keys and members are short, and are not worth the attempt.
void Encoder::string_value(std::string_view text) {
  constexpr size_t kShortestCompressed = 64;
  if (text.size() >= kShortestCompressed) {
    compressed_.resize(most_compressed_size(text.size()));
    const size_t size = lzf_compress(text.data(), static_cast<unsigned>(text.size()),
                                     compressed_.data(), static_cast<unsigned>(compressed_.size()));
    if (size != 0) {
      compressed_header(size, text.size());
      raw({compressed_.data(), size});
      return;
    }
  }
  string(text);
}

// Every collection is written as a plain list: each reader picks an encoding by its own limits.
void Encoder::value(const Value& value) {
  if (value.is_string()) {
    string_value(value.payload());
    return;
  }
  collection_header(value);
  members(value, 0, SIZE_MAX);
}

void Encoder::collection_header(const Value& collection) {
  if (!collection.is_set() && collection.has_member_deadlines() && dialect_ == Dialect::kRedis)
    fixed(SetView(&collection).first_deadline());
  length(size_of(collection));
}

void Encoder::type_of(const Value& value) {
  switch (value.type()) {
    case ValueType::kString:
      fixed(Type::kString);
      break;
    case ValueType::kSet:
      fixed(value.has_member_deadlines() ? Type::kSetWithDeadlines : Type::kSet);
      break;
    case ValueType::kSortedSet:
      fixed(Type::kSortedSet);
      break;
    case ValueType::kHash:
      if (!value.has_member_deadlines()) {
        fixed(Type::kHash);
      } else {
        dialect_ == Dialect::kRedis ? fixed(Type::kTimedHash) : fixed(kValkeyTimedHashNumber);
      }
      break;
  }
}

uint64_t Encoder::members(const Value& set, uint64_t cursor, size_t count) {
  if (set.type() == ValueType::kSortedSet) return scored_members(set, cursor, count);
  if (set.type() == ValueType::kHash) return fields(set, cursor, count);
  const SetView view(&set);
  // Only a listpack keeps an integer as text.
  if (!set.has_member_deadlines() && !view.has(Encoding::kListpack)) {
    return view.scan(
        cursor, count, [&](int64_t number) { integer(number); },
        [&](std::string_view text) { string(text); });
  }
  return view.scan_texts(cursor, count, [&](std::string_view text) {
    if (set.has_member_deadlines()) {
      const int64_t deadline = view.deadline_of(text).value_or(kForever);
      length(deadline == kForever ? 0 : static_cast<uint64_t>(deadline));
    }
    const std::optional<int64_t> number = parse_integer(text);
    number ? integer(*number) : string(text);
  });
}

// The cursor is a rank.
uint64_t Encoder::scored_members(const Value& set, uint64_t cursor, size_t count) {
  const SortedSetView view(&set);
  Ranks left{cursor, view.size() - cursor};
  view.visit(left.take(count, false), false, [&](std::string_view member, double score) {
    string(member);
    fixed(score);
  });
  return left.count == 0 ? 0 : left.first;
}

uint64_t Encoder::fields(const Value& hash, uint64_t cursor, size_t count) {
  const bool is_timed = hash.has_member_deadlines();
  const int64_t earliest = SetView(&hash).first_deadline();
  return HashView(&hash).scan(cursor, count, [&](std::string_view field, std::string_view text) {
    const int64_t deadline =
        is_timed ? SetView(&hash).deadline_of(field).value_or(kForever) : kForever;
    if (is_timed && dialect_ == Dialect::kRedis)
      length(deadline == kForever ? 0 : static_cast<uint64_t>(deadline - earliest + 1));
    string(field);
    string_value(text);
    if (is_timed && dialect_ == Dialect::kValkey)
      fixed(deadline == kForever ? int64_t{-1} : deadline);
  });
}

void Encoder::finish() {
  fixed(crc64({buffer_.data(), next_}, checksum_));
  sink_({buffer_.data(), std::exchange(next_, buffer_.data())});
}

void Encoder::flush() { emit({buffer_.data(), std::exchange(next_, buffer_.data())}); }

void Encoder::emit(std::string_view bytes) {
  checksum_ = crc64(bytes, checksum_);
  emitted_ += bytes.size();
  sink_(bytes);
}

}  // namespace venn::rdb
