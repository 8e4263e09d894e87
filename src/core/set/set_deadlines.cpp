// What a set does only once some member has a deadline.

#include "venn/core/set/set.h"

namespace venn {

std::optional<int64_t> SetView::deadline_of(std::string_view member) const {
  if (deadlines() == nullptr) return contains(member) ? std::optional(kForever) : std::nullopt;
  const Hashtable::Probe probe = value_->table().probe(member);
  if (!value_->table().contains(probe)) return {};
  return deadlines()->of(probe);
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
    if (table.contains(probe) && deadlines.set(table, probe, deadline)) ++changed;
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

std::vector<std::string> Set::remove_due(int64_t now, size_t most) {
  if (!view().has_due(now)) return {};
  Hashtable& table = value_->table();
  std::vector<std::string> due = value_->member_deadlines().take_due(table, now, most);
  const std::vector<std::string_view> members(due.begin(), due.end());
  table.probe_each(members, [&](const Hashtable::Probe& probe) { table.erase(probe); });
  drop_deadlines_if_none();
  return due;
}

size_t Set::add_beside_deadlines(Texts members) {
  Hashtable& table = value_->table();
  const size_t before = table.size();
  const auto insert = [&](const Hashtable::Probe& probe) {
    if (table.insert(probe)) value_->member_deadlines().note_added(table, probe);
  };
  table.probe_each(members, insert, true);
  return table.size() - before;
}

void Set::remove_with_deadlines(Texts members) {
  Hashtable& table = value_->table();
  table.probe_each(members, [&](const Hashtable::Probe& probe) {
    if (table.erase(probe)) value_->member_deadlines().clear(probe);
  });
  drop_deadlines_if_none();
}

void Set::drop_deadlines_if_none() {
  if (value_->member_deadlines().size() == 0) Value::set_member_deadlines(value_, nullptr);
}

}  // namespace venn
