#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "venn/core/set/hashtable.h"
#include "venn/core/set/intset.h"
#include "venn/core/set/listpack.h"
#include "venn/core/set/member_deadlines.h"
#include "venn/core/set/set_limits.h"
#include "venn/core/set/value.h"

namespace venn {

// What a set needs in order to choose and build its encoding.
struct SetContext {
  const Hasher& hasher;
  const SetLimits& limits;
  Dictionary& dictionary;
};

// Reads a set in any encoding, or the members of a sorted set or the fields of a hash. A view of no
// value is the empty set.
class SetView {
 public:
  SetView() = default;
  explicit SetView(const Value* value) : value_(value) {}

  const Value* value() const { return value_; }
  bool has(Encoding encoding) const { return value_ != nullptr && value_->encoding() == encoding; }
  bool empty() const { return size() == 0; }
  size_t size() const;
  bool contains(std::string_view member) const;
  // Exactly uniform. The set must not be empty.
  Member pick(Random& random) const;

  // Whether some member has one. A view shows members that are due like any others.
  bool has_deadlines() const { return value_ != nullptr && value_->has_member_deadlines(); }
  // Null unless it is a hashtable that has some.
  const MemberDeadlines* deadline_trees() const {
    return has_deadlines() && value_->has_pieces() ? &value_->member_deadlines() : nullptr;
  }
  // kForever for a member without one, and nothing for one that is absent.
  std::optional<int64_t> deadline_of(std::string_view member) const;
  size_t count_deadlines() const;
  int64_t first_deadline() const;
  bool has_due(int64_t now) const { return has_deadlines() && first_deadline() <= now; }
  // When the last member goes.
  int64_t last_deadline() const;
  // For a listpack: up to `most` members whose deadline is `now` or earlier.
  std::vector<std::string> list_due(int64_t now, size_t most) const;

  // Calls `answer` with whether each member is present.
  template <typename Answer>
  void contains_each(Texts members, Answer&& answer) const {
    if (has(Encoding::kHashtable) && members.size() > 1) {
      const Hashtable& table = value_->table();
      table.probe_each(members, [&](const Hashtable::Probe& probe) {
        answer(table.contains_prefetched(probe));
      });
    } else {
      for (const std::string_view member : members) answer(contains(member));
    }
  }

  // Visits about `count` (at least 1) members and returns the next cursor, or 0 at the end. A
  // member present from the first call to the last is visited; exactly once if nothing changes.
  template <typename Visit>
  uint64_t scan(uint64_t cursor, size_t count, Visit&& visit) const {
    const auto visit_integer = [&](int64_t number) { visit(Member(number)); };
    if (!has(Encoding::kHashtable))
      return scan_small(visit_integer, [&](std::string_view text) { visit(Member(text)); });
    const Hashtable& table = value_->table();
    return table.scan(cursor, count, visit_integer, [&](Ids numbers) {
      for (const uint64_t number : numbers) visit(Member(table.dictionary(), number));
    });
  }
  // These are quicker for a caller that reads every text. One lasts only for the call.
  template <typename VisitInteger, typename VisitText>
  uint64_t scan(uint64_t cursor, size_t count, VisitInteger&& visit_integer,
                VisitText&& visit_text) const {
    if (!has(Encoding::kHashtable)) return scan_small(visit_integer, visit_text);
    const Hashtable& table = value_->table();
    return table.scan(cursor, count, visit_integer,
                      [&](Ids numbers) { table.dictionary().for_each_text(numbers, visit_text); });
  }
  template <typename Visit>
  uint64_t scan_texts(uint64_t cursor, size_t count, Visit&& visit) const {
    return scan(cursor, count, [&](int64_t number) { visit(Decimal(number).text()); }, visit);
  }
  template <typename Visit>
  void for_each(Visit&& visit) const {
    scan_texts(0, SIZE_MAX, visit);
  }

 private:
  template <typename VisitInteger, typename VisitText>
  uint64_t scan_small(VisitInteger&& visit_integer, VisitText&& visit_text) const {
    if (has(Encoding::kListpack)) {
      Listpack(*value_).for_each(visit_text);
    } else if (has(Encoding::kIntset)) {
      const Intset numbers(*value_);
      for (size_t i = 0, size = numbers.size(); i < size; ++i) visit_integer(numbers[i]);
    }
    return 0;
  }

  const Value* value_ = nullptr;
};

// Changes a set, and alone decides its encoding. The value may move with any change.
class Set {
 public:
  // Removing this many members takes some tens of microseconds.
  static constexpr size_t kDueInAStep = 128;

  Set(Value::Ptr& value, const SetContext& context) : value_(value), context_(context) {}

  static Value::Ptr make_empty(std::string_view label) {
    return Value::make(label, Encoding::kIntset);
  }

  SetView view() const { return SetView(value_.get()); }

  // These return how many members they added or removed. Adding throws DictionaryFull, before it
  // has changed anything.
  size_t add_all(Texts members);
  size_t remove_all(Texts members);
  bool add(std::string_view member) { return add_all({&member, 1}) == 1; }
  bool remove(std::string_view member) { return remove_all({&member, 1}) == 1; }

  // Passes over members that are absent, and counts those whose deadline changed. kForever clears
  // it. A set with deadlines is never an intset.
  size_t set_deadlines(Texts members, int64_t deadline);
  // For a value that has just been given another encoding.
  void copy_deadlines_from(SetView old);
  // Makes the member what `deadline_of` would describe so.
  void assign(std::string_view member, std::optional<int64_t> deadline);
  // Removes up to `most` members whose deadline is `now` or earlier, and returns them. Whoever
  // keeps a column beside the set is told of each.
  std::vector<std::string> remove_due(int64_t now, size_t most,
                                      const std::function<void(MemberId)>& tell = {});

  // Takes the most compact encoding that fits. For a set that was computed or loaded: one that is
  // being edited never goes back, so that it cannot flip at a threshold.
  void compact();

 private:
  void prepare_for(Texts members);

  void remove_with_deadlines(Texts members);
  void make_room_for_deadlines();
  size_t set_listed_deadlines(Texts members, int64_t deadline);
  void drop_deadlines_if_none();
  bool add_one(std::string_view member);
  bool fits_intset(size_t size) const;
  bool fits_listpack(size_t size, size_t longest) const;
  size_t longest_member() const;
  void convert(Encoding encoding);

  Value::Ptr& value_;
  SetContext context_;
};

// Adds the members of an intset or a listpack to a table.
void insert_all(Hashtable& table, SetView set);

}  // namespace venn
