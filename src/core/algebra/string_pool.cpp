#include "venn/core/algebra/string_pool.h"

namespace venn {

bool StringPool::step() {
  constexpr size_t kStepWork = 1536;
  constexpr size_t kMembersInAScan = 256;
  constexpr size_t kBytesForAMember = 64;
  if (unread_.empty()) return has_members_ && loader_.step();

  size_t work = 0;
  const auto add = [&](std::string_view member) {
    loader_.add(member);
    has_members_ = true;
    work += 1 + (member.size() / kBytesForAMember);
  };
  for (; work < kStepWork && !unread_.empty(); work += 4) {
    const SetView set = unread_.front();
    if (set.has(Encoding::kListpack)) {
      Listpack(*set.value()).for_each([&](std::string_view member) {
        parse_integer(member) ? void(++work) : add(member);
      });
    } else {
      cursor_ = set.value()->table().strings().scan(cursor_, kMembersInAScan, add);
    }
    if (cursor_ == 0) unread_ = unread_.subspan(1);
  }
  return true;
}

}  // namespace venn
