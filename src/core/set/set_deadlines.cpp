// What a set does only once some member has a deadline.

#include "venn/core/set/set.h"

namespace venn {

std::optional<int64_t> SetView::deadline_of(std::string_view member) const {
  if (!has_deadlines()) return contains(member) ? std::optional(kForever) : std::nullopt;
  if (const MemberDeadlines* trees = deadline_trees()) {
    const std::optional<MemberId> found = value_->table().find(value_->table().probe(member));
    return found ? std::optional(trees->of(*found)) : std::nullopt;
  }
  const std::optional<size_t> index = Listpack(*value_).index_of(member);
  return index ? std::optional(ListedDeadlines(*value_)[*index]) : std::nullopt;
}

size_t SetView::count_deadlines() const {
  if (const MemberDeadlines* trees = deadline_trees()) return trees->size();
  return has_deadlines() ? ListedDeadlines(*value_).count() : 0;
}

int64_t SetView::first_deadline() const {
  if (const MemberDeadlines* trees = deadline_trees()) return trees->earliest();
  return has_deadlines() ? ListedDeadlines(*value_).earliest() : kForever;
}

int64_t SetView::last_deadline() const {
  if (const MemberDeadlines* trees = deadline_trees())
    return trees->size() == size() ? trees->latest() : kForever;
  return has_deadlines() ? ListedDeadlines(*value_).latest() : kForever;
}

std::vector<std::string> SetView::list_due(int64_t now, size_t most) const {
  const ListedDeadlines deadlines(*value_);
  std::vector<std::string> due;
  size_t index = 0;
  Listpack(*value_).for_each([&](std::string_view member) {
    if (deadlines[index++] <= now && due.size() < most) due.emplace_back(member);
  });
  return due;
}

size_t Set::set_deadlines(Texts members, int64_t deadline) {
  if (!value_->has_member_deadlines()) {
    const auto is_present = [&](std::string_view member) { return view().contains(member); };
    if (deadline == kForever || std::ranges::none_of(members, is_present)) return 0;
    if (value_->is_set() && !value_->has_pieces()) make_room_for_deadlines();
    if (value_->has_pieces())
      Value::set_member_deadlines(value_, std::make_unique<MemberDeadlines>());
  }
  if (!value_->has_pieces()) return set_listed_deadlines(members, deadline);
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

void Set::make_room_for_deadlines() {
  const size_t size = view().size();
  const bool is_intset = view().has(Encoding::kIntset);
  if (size > ListedDeadlines::kMostInASet ||
      (is_intset && !fits_listpack(size, longest_member()))) {
    convert(Encoding::kHashtable);
  } else if (is_intset) {
    convert(Encoding::kListpack);
  }
}

size_t Set::set_listed_deadlines(Texts members, int64_t deadline) {
  const size_t size = view().size();
  size_t changed = 0;
  for (const std::string_view member : members) {
    const std::optional<size_t> index = Listpack(*value_).index_of(member);
    if (index && ListedDeadlines::set(value_, size, *index, deadline)) ++changed;
  }
  return changed;
}

void Set::copy_deadlines_from(SetView old) {
  if (!old.has_deadlines()) return;
  old.for_each([&](std::string_view member) {
    set_deadlines({&member, 1}, old.deadline_of(member).value_or(kForever));
  });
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
  if (!value_->has_pieces()) {
    std::vector<std::string> listed = view().list_due(now, most);
    for (const std::string& member : listed) Listpack::erase(value_, member);
    return listed;
  }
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
