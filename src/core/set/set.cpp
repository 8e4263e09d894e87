#include "venn/core/set/set.h"

#include <utility>

namespace venn {

size_t SetView::size() const {
  if (has(Encoding::kHashtable)) return value_->table().size();
  if (has(Encoding::kListpack)) return Listpack(*value_).size();
  return value_ == nullptr ? 0 : Intset(*value_).size();
}

bool SetView::contains(std::string_view member) const {
  if (has(Encoding::kHashtable)) return value_->table().contains(value_->table().probe(member));
  if (has(Encoding::kListpack)) return Listpack(*value_).contains(member);
  const auto number = parse_integer(member);
  return value_ != nullptr && number && Intset(*value_).contains(*number);
}

Member SetView::pick(Random& random) const {
  if (has(Encoding::kHashtable)) return value_->table().pick(random);
  const size_t rank = random.below(size());
  return has(Encoding::kListpack) ? Member(Listpack(*value_)[rank]) : Member(Intset(*value_)[rank]);
}

void insert_all(Hashtable& table, SetView set) {
  if (!set.has(Encoding::kIntset)) {
    std::vector<std::string_view> members;
    members.reserve(set.size());
    set.for_each([&](std::string_view member) { members.push_back(member); });
    table.insert_all(members);
    return;
  }
  const Intset numbers(*set.value());
  std::vector<uint64_t> ids(numbers.size());
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = to_id(numbers[i]);
  if (table.ids().size() == 0) {
    table.ids().append(IdBlock(ids));
  } else {
    for (const uint64_t id : ids) table.ids().insert(id);
  }
}

size_t Set::add_all(Texts members) {
  const size_t converted = view().has(Encoding::kListpack) ? view().size() : 0;
  context_.dictionary.require_room(members.size() + converted);
  size_t added = 0;
  if (!members.empty() && !view().has(Encoding::kHashtable)) prepare_for(members);
  for (; !members.empty() && !view().has(Encoding::kHashtable); members = members.subspan(1)) {
    added += add_one(members[0]) ? 1U : 0U;
  }
  if (members.empty()) return added;
  Hashtable& table = value_->table();
  const size_t before = table.size();
  members.size() == 1 ? void(table.insert(table.probe(members[0]))) : table.insert_all(members);
  return added + table.size() - before;
}

size_t Set::remove_all(Texts members) {
  const size_t before = view().size();
  if (view().deadline_trees() != nullptr) {
    remove_with_deadlines(members);
  } else if (view().has(Encoding::kHashtable)) {
    Hashtable& table = value_->table();
    table.probe_each(members, [&](const Hashtable::Probe& probe) { table.erase(probe); });
  } else if (view().has(Encoding::kListpack)) {
    for (const std::string_view member : members) Listpack::erase(value_, member);
  } else {
    for (const std::string_view member : members) {
      if (const auto number = parse_integer(member)) Intset::erase(value_, *number);
    }
  }
  return before - view().size();
}

// As in Redis, the number of arguments alone can rule an encoding out, whatever repeats they hold.
void Set::prepare_for(Texts members) {
  const bool is_intset = view().has(Encoding::kIntset);
  const int64_t limit =
      is_intset ? context_.limits.intset_entries : context_.limits.listpack_entries;
  const bool fits = std::cmp_less_equal(members.size(), limit);
  if (!view().empty()) {
    if (!fits) convert(Encoding::kHashtable);
  } else if (!is_intset || !fits || !parse_integer(members[0])) {
    convert(fits_listpack(members.size(), 0) ? Encoding::kListpack : Encoding::kHashtable);
  }
}

// For an intset or a listpack.
bool Set::add_one(std::string_view member) {
  if (view().has(Encoding::kIntset)) {
    if (const auto number = parse_integer(member)) {
      if (!Intset::insert(value_, *number)) return false;
      if (!fits_intset(view().size())) convert(Encoding::kHashtable);
      return true;
    }
    const bool fits = fits_listpack(view().size() + 1, std::max(member.size(), longest_member()));
    convert(fits ? Encoding::kListpack : Encoding::kHashtable);
  } else if (view().contains(member)) {
    return false;
  } else if (!fits_listpack(view().size() + 1, member.size())) {
    convert(Encoding::kHashtable);
  }

  if (view().has(Encoding::kHashtable))
    return value_->table().insert(value_->table().probe(member));
  Listpack::append(value_, member);
  return true;
}

bool Set::fits_intset(size_t size) const { return context_.limits.fits_intset(size); }

bool Set::fits_listpack(size_t size, size_t longest) const {
  if (size > ListedDeadlines::kMostInASet && value_->has_member_deadlines()) return false;
  return context_.limits.fits_listpack(size, longest, value_->payload().size());
}

size_t Set::longest_member() const {
  size_t longest = 0;
  view().for_each([&](std::string_view member) { longest = std::max(longest, member.size()); });
  return longest;
}

void Set::compact() {
  const size_t size = view().size();
  if (!view().has(Encoding::kHashtable)) return;
  if (value_->table().strings().size() == 0 && !value_->has_member_deadlines() &&
      fits_intset(size)) {
    convert(Encoding::kIntset);
  } else if (fits_listpack(size, 0) && fits_listpack(size, longest_member())) {
    convert(Encoding::kListpack);
  }
}

void Set::convert(Encoding encoding) {
  Value::Ptr converted;
  if (encoding == Encoding::kHashtable) {
    converted = Value::make(value_->label(), std::make_unique<Hashtable>(context_.dictionary));
    insert_all(converted->table(), view());
  } else if (encoding == Encoding::kListpack) {
    converted = Value::make(value_->label(), encoding);
    view().for_each([&](std::string_view member) { Listpack::append(converted, member); });
  } else {
    converted = Value::make(value_->label(), encoding);
    value_->table().ids().visit_from(
        0, [&](uint64_t id) { return Intset::insert(converted, from_id(id)); });
  }
  Set(converted, context_).copy_deadlines_from(view());
  Value::replace(value_, std::move(converted));
}

}  // namespace venn
