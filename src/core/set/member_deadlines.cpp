#include "venn/core/set/member_deadlines.h"

namespace venn {

size_t MemberDeadlines::memory_usage() const {
  return allocated_size(this) + of_integers_.memory_usage() + of_strings_.memory_usage();
}

int64_t MemberDeadlines::of(MemberId member) const {
  return member.kind == IdKind::kInteger ? of_integers_.find(member.id)
                                         : of_strings_.find(static_cast<uint32_t>(member.id));
}

bool MemberDeadlines::set(MemberId member, int64_t deadline) {
  const auto set_in = [&](auto& tree, auto key) {
    return (deadline == kForever ? tree.erase(key) : tree.assign(key, deadline)) != deadline;
  };
  return member.kind == IdKind::kInteger ? set_in(of_integers_, member.id)
                                         : set_in(of_strings_, static_cast<uint32_t>(member.id));
}

std::vector<MemberId> MemberDeadlines::take_due(int64_t now, size_t most) {
  std::vector<MemberId> due;
  for (const uint64_t id : of_integers_.take_due(now, most)) due.push_back({id, IdKind::kInteger});
  for (const uint32_t number : of_strings_.take_due(now, most - due.size()))
    due.push_back({number, IdKind::kString});
  return due;
}

}  // namespace venn
