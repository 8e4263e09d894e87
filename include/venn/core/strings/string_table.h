#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "venn/core/ids/id_table.h"
#include "venn/core/strings/dictionary.h"

namespace venn {

// Some strings, as a view of their numbers.
struct StringBlock {
  size_t size() const { return numbers.size(); }

  // Visits the texts of the first `most`.
  template <typename Visit>
  void for_each(size_t most, Visit&& visit) const {
    read_in_batches(numbers, 0, most, [&](Ids batch) { dictionary.for_each_text(batch, visit); });
  }

  IdBlock numbers;
  const Dictionary& dictionary;
};

// The members of a hashtable set that are not integers, as their numbers in the dictionary. A copy
// takes constant time.
class StringTable {
 public:
  explicit StringTable(Dictionary& dictionary)
      : dictionary_(&dictionary), numbers_(dictionary.references()) {}

  const Dictionary& dictionary() const { return *dictionary_; }
  const IdTable& numbers() const { return numbers_; }
  IdTable& numbers() { return numbers_; }
  size_t size() const { return numbers_.size(); }
  // With its share of the dictionary, which for a large table is estimated from a sample.
  size_t memory_usage() const;

  // The member's number, if it is in this table.
  [[gnu::always_inline]] std::optional<uint32_t> find(const Hashed& member) const {
    return dictionary_->find(member, [&](uint32_t number) { return numbers_.contains(number); });
  }
  bool insert(const Hashed& member) { return numbers_.insert(intern(member)); }
  // The number must be inserted next.
  uint32_t intern(const Hashed& member) {
    dictionary_->keep_pace();
    return dictionary_->intern(member);
  }
  // Far quicker for many, in any order and with repeats. None may be an integer.
  void insert_all(Texts members);
  // The same, but it leaves out those that the dictionary lacks, which no other table has.
  void insert_known(Texts members);

  // The last cache misses of a lookup, once its likely number is known.
  void prefetch(uint32_t number, bool may_insert) const {
    numbers_.prefetch(number);
    if (may_insert) dictionary_->references().prefetch(number);
  }

 private:
  template <typename AddNumber>
  void insert_numbered(Texts members, AddNumber add_number);

  Dictionary* dictionary_;
  IdTable numbers_;
};

}  // namespace venn
