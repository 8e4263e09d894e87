#pragma once

#include <string>
#include <vector>

#include "venn/core/set/deadline_tree.h"
#include "venn/core/set/hashtable.h"

namespace venn {

// The deadlines of a hashtable's members, kept beside it so that algebra never meets them.
//
// A string is known by the first 32 bits of its hash, its *prefix*, which spares a second copy of
// its text. That holds only while no other member has the same prefix: the few that do are known by
// their text. A copy takes constant time.
class MemberDeadlines {
 public:
  using Probe = Hashtable::Probe;

  size_t size() const { return by_id_.size() + by_prefix_.size() + by_text_.size(); }
  int64_t earliest() const {
    return std::min({by_id_.earliest(), by_prefix_.earliest(), by_text_.earliest()});
  }
  int64_t latest() const {
    return std::max({by_id_.latest(), by_prefix_.latest(), by_text_.latest()});
  }
  size_t memory_usage() const;

  // These take a member of the table. kForever stands for no deadline.
  int64_t of(const Probe& member) const;
  // False if that is what it had.
  bool set(const Hashtable& table, const Probe& member, int64_t deadline);
  // The same as setting kForever, and also for a member that has just left the table.
  bool clear(const Probe& member);
  // Must follow each insertion into the table.
  void note_added(const Hashtable& table, const Probe& member);

  // Forgets up to `most` members that are due, and returns them. They are still in the table.
  std::vector<std::string> take_due(const Hashtable& table, int64_t now, size_t most);

  // Frees a bounded part. False when nothing was left. No lookup may follow.
  bool dismantle_some();

 private:
  DeadlineTree<uint64_t> by_id_;
  DeadlineTree<uint32_t> by_prefix_;
  DeadlineTree<std::string> by_text_;
};

}  // namespace venn
