#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "venn/core/ids/id_table.h"
#include "venn/db/key_table.h"

namespace venn {

// The keys of a table in which some member has a deadline, so that a sweep looks only at those. It
// keeps only the starts of their hashes, which among many take about two bytes each: a value knows
// its own earliest deadline.
class ExpiringSets {
 public:
  bool empty() const { return starts_.size() == 0; }
  bool may_have_due(int64_t now) const { return earliest_ <= now && !empty(); }

  void add(const Hashed& key) { starts_.insert(key.hash >> kDroppedBits); }
  // Must follow each change to the deadlines of a key that is here.
  void note_deadline(int64_t earliest) {
    earliest_ = std::min(earliest_, earliest);
    earliest_this_round_ = std::min(earliest_this_round_, earliest);
  }
  void remove(const Hashed& key, const KeyTable& keys);

  // Looks at the next few keys, going round, and returns those that have members due.
  std::vector<std::string> sweep(const KeyTable& keys, int64_t now, size_t count);

 private:
  // Among 100 million keys, a start leads to one other key in three.
  static constexpr unsigned kKeptBits = 28;
  static constexpr unsigned kDroppedBits = 64 - kKeptBits;

  IdTable starts_;
  uint64_t cursor_ = 0;
  // No deadline is before `earliest_`, so an idle server need not sweep. Each round renews it.
  int64_t earliest_ = INT64_MAX;
  int64_t earliest_this_round_ = INT64_MAX;
};

}  // namespace venn
