#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include "venn/commands/keys/expiry_option.h"
#include "venn/db/text_map.h"
#include "venn/engine/execution/call.h"

// What the commands on deadlines do, alike for a set's members and a hash's fields.
namespace venn {

// A member that is named twice is answered as if the first mention had already taken effect.
class ChosenMembers {
 public:
  ChosenMembers(const Call& call, size_t named)
      : may_repeat_(named > 1), seen_(0, TextHash{&call.shared.sets.hasher}) {}

  Texts all() const { return chosen_; }
  bool contains(std::string_view member) const { return may_repeat_ && seen_.contains(member); }
  void add(std::string_view member) {
    if (!may_repeat_ || seen_.insert(member).second) chosen_.push_back(member);
  }

 private:
  bool may_repeat_;
  std::unordered_set<std::string_view, TextHash> seen_;
  std::vector<std::string_view> chosen_;
};

// Never during a replay, whose effects took place before that time.
inline bool is_already_due(const Call& call, int64_t deadline) {
  return call.caller.moment.overdue != Overdue::kKeep && deadline <= call.now();
}

// These two state their effects, and count the members that they changed. For the second, the
// members must be present.
size_t remove_as_due(Call& call, ValueType type, std::string_view key, Texts members);
size_t change_deadlines(Call& call, ValueType type, std::string_view key, Texts members,
                        int64_t deadline);

// The handlers of SEXPIRE, SPERSIST and STTL, and of their kin.
void expire_members(Call& call, ValueType type, TimeForm form);
void persist_members(Call& call, ValueType type);
void show_member_deadlines(Call& call, ValueType type, TimeForm form);

template <ValueType kType, TimeForm kForm>
void expire_members(Call& call) {
  expire_members(call, kType, kForm);
}
template <ValueType kType>
void persist_members(Call& call) {
  persist_members(call, kType);
}
template <ValueType kType, TimeForm kForm>
void show_member_deadlines(Call& call) {
  show_member_deadlines(call, kType, kForm);
}

}  // namespace venn
