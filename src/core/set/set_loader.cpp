#include "venn/core/set/set_loader.h"

#include <algorithm>

namespace venn {
namespace {

constexpr size_t kNumbersInABatch = 1024;
constexpr size_t kTextsInABatch = 2048;
constexpr size_t kTextBytesInABatch = size_t{128} << 10;

template <typename Visit>
void for_each_counted(std::string_view packed, Visit&& visit) {
  for (const char* at = packed.data(); at != end_of(packed);) {
    const std::string_view member = read_counted(at);
    visit(member);
    at = end_of(member);
  }
}

}  // namespace

void SetLoader::start(std::string_view label, size_t expected) {
  finish();
  label_ = label;
  expected_ = expected;

  added_ = 0;
  has_repeats_ = false;
  encoding_ = Encoding::kIntset;
  numbers_.clear();
  packed_size_ = packed_count_ = 0;
}

void SetLoader::add(int64_t number) {
  if (encoding_ == Encoding::kListpack) {
    add_text(Decimal(number).text());
    return;
  }
  numbers_.push_back(number);
  ++added_;
  if (encoding_ == Encoding::kIntset) {
    if (!context_.limits.fits_intset(added_)) become_hashtable();
  } else if (numbers_.size() >= kNumbersInABatch) {
    store_numbers();
  }
}

void SetLoader::add(std::string_view member) {
  const auto number = encoding_ == Encoding::kListpack ? std::nullopt : parse_integer(member);
  number ? add(*number) : add_text(member);
}

// Only a listpack is given an integer's text.
void SetLoader::add_text(std::string_view text) {
  if (encoding_ == Encoding::kIntset) {
    encoding_ = Encoding::kListpack;
    std::vector<int64_t> numbers;
    numbers.swap(numbers_);
    added_ = 0;
    for (const int64_t number : numbers) add(number);
  }
  if (encoding_ == Encoding::kHashtable) {
    if (text.size() >= kTextBytesInABatch) {
      value_->table().strings().insert_all({&text, 1});
      ++added_;
      return;
    }
    pack(text);
    if (packed_count_ >= kTextsInABatch || packed_size_ >= kTextBytesInABatch) store_strings();
  } else if (context_.limits.fits_listpack(added_ + 1, text.size(), packed_size_)) {
    pack(text);
  } else {
    become_hashtable();
    add(text);
  }
}

void SetLoader::pack(std::string_view member) {
  const size_t end = packed_size_ + counted_size(member);
  write_counted(packed_.ensure(end) + packed_size_, member);
  packed_size_ = end;
  ++packed_count_;
  ++added_;
}

void SetLoader::become_hashtable() {
  value_ = Value::make(label_, std::make_unique<Hashtable>(context_.dictionary));
  if (std::exchange(encoding_, Encoding::kHashtable) == Encoding::kIntset) return;
  // A listpack's texts may be integers.
  value_->table().insert_all(take_packed());
}

Texts SetLoader::take_packed() {
  views_.clear();
  packed_count_ = 0;
  for_each_counted({packed_.data(), std::exchange(packed_size_, 0)},
                   [&](std::string_view member) { views_.push_back(member); });
  return views_;
}

void SetLoader::store_strings() {
  context_.dictionary.expect(std::max(expected_, added_) - added_ + packed_count_);
  value_->table().strings().insert_all(take_packed());
}

void SetLoader::store_numbers() {
  IdTable& ids = value_->table().ids();
  std::vector<uint64_t> batch(numbers_.size());
  std::ranges::transform(numbers_, batch.begin(), to_id);
  ids.insert_all(batch);
  numbers_.clear();
}

void SetLoader::complete() {
  if (encoding_ == Encoding::kIntset) {
    make_intset();
  } else if (encoding_ == Encoding::kListpack) {
    make_listpack();
  } else {
    store_numbers();
    store_strings();
    has_repeats_ = value_->table().size() != added_;
    Set(value_, context_).compact();
  }
}

void SetLoader::make_intset() {
  if (!std::ranges::is_sorted(numbers_)) std::ranges::sort(numbers_);
  has_repeats_ = std::ranges::adjacent_find(numbers_) != numbers_.end();
  value_ = Intset::make(label_, numbers_);
}

void SetLoader::make_listpack() {
  const std::string_view packed(packed_.data(), packed_size_);
  // Repeats are found with a small hash table, in which a null view is a free slot. For a few
  // members, searching all of it is quicker than hashing them.
  const bool is_worth_hashing = added_ > 12;
  views_.assign(std::bit_ceil(2 * added_), {});
  const size_t mask = views_.size() - 1;
  for_each_counted(packed, [&](std::string_view member) {
    size_t slot = is_worth_hashing ? context_.hasher(member) & mask : 0;
    while (views_[slot].data() != nullptr && !same_bytes(views_[slot], member))
      slot = (slot + 1) & mask;
    has_repeats_ |= views_[slot].data() != nullptr;
    views_[slot] = member;
  });
  value_ = Listpack::make(label_, added_, packed);
}

Value::Ptr SetLoader::finish() {
  if (encoding_ == Encoding::kHashtable) context_.dictionary.expect(0);
  return std::move(value_);
}

}  // namespace venn
