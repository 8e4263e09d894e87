// What a set does only once some member has a deadline.

#include "venn/core/set/set.h"

namespace venn {

std::optional<int64_t> SetView::deadline_of(std::string_view member) const {
  if (deadlines() == nullptr) return contains(member) ? std::optional(kForever) : std::nullopt;
  const std::optional<MemberId> found = value_->table().find(value_->table().probe(member));
  return found ? std::optional(deadlines()->of(*found)) : std::nullopt;
}

size_t Set::set_deadlines(Texts members, int64_t deadline) {
  if (!value_->has_member_deadlines()) {
    const auto is_present = [&](std::string_view member) { return view().contains(member); };
    if (deadline == kForever || std::ranges::none_of(members, is_present)) return 0;
    if (!view().has(Encoding::kHashtable)) convert(Encoding::kHashtable);
    Value::set_member_deadlines(value_, std::make_unique<MemberDeadlines>());
  }
  const Hashtable& table = value_->table();
  MemberDeadlines& deadlines = value_->member_deadlines();
  size_t changed = 0;
  table.probe_each(members, [&](const Hashtable::Probe& probe) {
    const std::optional<MemberId> member = table.find(probe);
    if (member && deadlines.set(*member, deadline)) ++changed;
  });
  drop_deadlines_if_none();
  return changed;
}

void Set::assign(std::string_view member, std::optional<int64_t> deadline) {
  if (!deadline) {
    remove(member);
    return;
  }
  add(member);
  set_deadlines({&member, 1}, *deadline);
}

std::vector<std::string> Set::remove_due(int64_t now, size_t most,
                                         const std::function<void(MemberId)>& tell) {
  if (!view().has_due(now)) return {};
  Hashtable& table = value_->table();
  std::vector<std::string> due;
  for (const MemberId member : value_->member_deadlines().take_due(now, most)) {
    table.member(member).with_text([&](std::string_view text) { due.emplace_back(text); });
    table.erase(member);
    if (tell) tell(member);
  }
  drop_deadlines_if_none();
  return due;
}

void Set::remove_with_deadlines(Texts members) {
  Hashtable& table = value_->table();
  table.probe_each(members, [&](const Hashtable::Probe& probe) {
    if (const auto removed = table.erase(probe)) value_->member_deadlines().set(*removed, kForever);
  });
  drop_deadlines_if_none();
}

void Set::drop_deadlines_if_none() {
  if (value_->member_deadlines().size() == 0) Value::set_member_deadlines(value_, nullptr);
}

}  // namespace venn
