#pragma once

#include <vector>

#include "venn/core/set/deadline_tree.h"
#include "venn/core/set/hashtable.h"

namespace venn {

// The deadlines of a hashtable's members, kept beside it so that algebra never meets them. The
// table keeps their strings' numbers alive. A copy takes constant time.
class MemberDeadlines {
 public:
  size_t size() const { return of_integers_.size() + of_strings_.size(); }
  int64_t earliest() const { return std::min(of_integers_.earliest(), of_strings_.earliest()); }
  int64_t latest() const { return std::max(of_integers_.latest(), of_strings_.latest()); }
  size_t memory_usage() const;

  // Calls `use` with the tree of that kind of member.
  template <typename Use>
  void with_tree(IdKind kind, const Use& use) const {
    kind == IdKind::kInteger ? use(of_integers_) : use(of_strings_);
  }

  // kForever stands for no deadline.
  int64_t of(MemberId member) const;
  // False if that is what it had.
  bool set(MemberId member, int64_t deadline);

  // Forgets up to `most` members that are due, and returns them.
  std::vector<MemberId> take_due(int64_t now, size_t most);

  // Frees a bounded part. False when nothing was left. No lookup may follow.
  bool dismantle_some() { return of_integers_.dismantle_some() || of_strings_.dismantle_some(); }

 private:
  DeadlineTree<uint64_t> of_integers_;
  DeadlineTree<uint32_t> of_strings_;
};

}  // namespace venn
