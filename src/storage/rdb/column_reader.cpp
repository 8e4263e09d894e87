#include "venn/storage/rdb/column_reader.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "venn/core/floats.h"
#include "venn/core/set/value_types.h"
#include "venn/storage/rdb/blobs.h"

namespace venn::rdb {
namespace {

bool is_sorted_set_record(Type type) {
  using enum Type;
  return type == kSortedSetOfTexts || type == kSortedSet || type == kZiplistSortedSet ||
         type == kListpackSortedSet;
}

bool is_timed_blob(Type type) {
  return type == Type::kEarlyTimedListpackHash || type == Type::kTimedListpackHash;
}

using BlobVisit = bool (*)(std::string_view, const MemberVisitor&);

// Null for a record that lists its entries.
BlobVisit blob_format_of(Type type) {
  using enum Type;
  if (type == kZipmapHash) return visit_zipmap_blob;
  if (type == kZiplistHash || type == kZiplistSortedSet) return visit_ziplist_blob;
  const bool is_listpack =
      type == kListpackHash || type == kListpackSortedSet || is_timed_blob(type);
  return is_listpack ? visit_listpack_blob : nullptr;
}

// Zero stands for none. Valkey allows later ones than Venn and Redis do.
int64_t to_field_deadline(uint64_t stored) {
  return stored == 0 ? kForever : static_cast<int64_t>(std::min<uint64_t>(stored, kLastDeadline));
}

}  // namespace

bool ColumnReader::reads(Type type) {
  using enum Type;
  return is_sorted_set_record(type) || blob_format_of(type) != nullptr || type == kHash ||
         type == kEarlyTimedHash || type == kTimedHash || type == kValkeyTimedHash;
}

void ColumnReader::skip(Type type) {
  read_header(type);
  if (blob_format_of(type) != nullptr) decoder_.string();
  for (; unread_ > 0; --unread_) read_entry();
}

void ColumnReader::start(Type type, std::string_view label) {
  read_header(type);
  added_ = 0;
  value_ = is_sorted_set_record(type) ? SortedSet::make_empty(label) : Hash::make_empty(label);
  if (blob_format_of(type) != nullptr) read_blob();
}

bool ColumnReader::step() {
  constexpr size_t kBytesInAStep = size_t{64} << 10;
  constexpr size_t kBytesForAnEntry = 256;  // what its handling costs, beside its length
  for (size_t work = 0; unread_ > 0; --unread_) {
    if (work >= kBytesInAStep) return true;
    const Entry entry = read_entry();
    add(entry);
    work += kBytesForAnEntry + member_.size() + entry.text.size();
  }
  complete();
  return false;
}

void ColumnReader::read_header(Type type) {
  type_ = type;
  const bool has_earliest = type == Type::kTimedHash || type == Type::kTimedListpackHash;
  earliest_ = has_earliest ? decoder_.bytes().take<int64_t>() : 0;
  unread_ = blob_format_of(type) == nullptr ? decoder_.length() : 0;
}

ColumnReader::Entry ColumnReader::read_entry() {
  using enum Type;
  Entry entry;
  if (type_ == kEarlyTimedHash) entry.deadline = to_field_deadline(decoder_.length());
  if (type_ == kTimedHash) {
    const uint64_t later = decoder_.length();  // by one more than it is
    if (later != 0)
      entry.deadline = to_field_deadline(static_cast<uint64_t>(earliest_) + later - 1);
  }
  member_ = decoder_.string();
  if (type_ == kSortedSet) return {.score = decoder_.bytes().take<double>()};
  if (type_ == kSortedSetOfTexts) return {.score = read_printed_score()};
  entry.text = decoder_.string();
  if (type_ == kValkeyTimedHash) {
    entry.text = text_ = entry.text;
    const auto deadline = decoder_.bytes().take<int64_t>();
    if (deadline != -1) entry.deadline = std::clamp<int64_t>(deadline, 1, kLastDeadline);
  }
  return entry;
}

// Lengths from 253 up stand for NaN and the infinities.
double ColumnReader::read_printed_score() {
  const auto size = decoder_.bytes().take<uint8_t>();
  if (size < 253) return parse_double_leniently(decoder_.bytes().take(size)).value_or(NAN);
  if (size == 253) return NAN;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return size == 254 ? kInfinity : -kInfinity;
}

void ColumnReader::read_blob() {
  const size_t width = is_timed_blob(type_) ? 3 : 2;
  size_t at = 0;
  const bool is_sound = blob_format_of(type_)(decoder_.string(), [&](std::string_view word) {
    if (at == 0) {
      member_ = word;
    } else if (is_sorted_set_record(type_)) {
      add({.score = parse_double_leniently(word).value_or(NAN)});
    } else if (width == 2) {
      add({.text = word});
    } else if (at == 1) {
      text_ = word;
    } else {
      const int64_t deadline = parse_integer(word).value_or(-1);
      if (deadline < 0) fail("has a malformed deadline");
      add({.text = text_, .deadline = to_field_deadline(static_cast<uint64_t>(deadline))});
    }
    at = (at + 1) % width;
  });
  if (!is_sound || at != 0) fail("is packed wrongly");
}

void ColumnReader::add(const Entry& entry) {
  ++added_;
  if (is_sorted_set_record(type_)) {
    if (std::isnan(entry.score)) fail("has a score that is not a number");
    SortedSet(value_, context_).append(member_, entry.score);
    return;
  }
  Hash hash(value_, context_);
  hash.append(member_, entry.text);
  const std::string_view field = member_;
  if (entry.deadline != kForever) hash.set_deadlines({&field, 1}, entry.deadline);
}

void ColumnReader::complete() {
  const bool is_unchecked = added_ > 1 && !value_->has_pieces();
  if (is_unchecked && PairList(*value_).has_repeats()) fail("holds a member twice");
  if (is_unchecked && is_sorted_set_record(type_) && !SortedSetView(value_.get()).is_in_order()) {
    // Redis writes a skiplist from the top down.
    Value::Ptr ordered = SortedSet::make_empty(value_->label());
    SortedSetView(value_.get()).scan(0, SIZE_MAX, [&](std::string_view member, double score) {
      SortedSet(ordered, context_).assign(member, score);
    });
    value_ = std::move(ordered);
  }
  if (size_of(*value_) != added_) fail("holds a member twice");
  compact(value_, context_);
}

void ColumnReader::fail(std::string_view cause) const {
  decoder_.bytes().fail((is_sorted_set_record(type_) ? "a sorted set " : "a hash ") +
                        std::string(cause));
}

}  // namespace venn::rdb
