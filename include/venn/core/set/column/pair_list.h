#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "venn/core/set/listed_deadlines.h"
#include "venn/core/set/value.h"

namespace venn {

// The listpack of a sorted set or a hash. The payload is a 16-bit count, and then two counted
// strings for each member: itself, and its cell. An empty payload is empty.
class PairList {
 public:
  static constexpr size_t kStart = sizeof(uint16_t);

  struct Pair {
    std::string_view member;
    std::string_view cell;
    size_t offset;  // in the payload
    size_t end;
  };

  explicit PairList(const Value& value) : bytes_(ListedDeadlines::listing_of(value)) {}
  explicit PairList(std::string_view payload) : bytes_(payload) {}

  // The texts must not lie in the value. `offset` is a pair's, or the end, which it must be if
  // there are deadlines.
  static void insert(Value::Ptr& value, size_t offset, std::string_view member,
                     std::string_view cell);
  static void replace_cell(Value::Ptr& value, const Pair& pair, std::string_view cell);
  // Removes the `count` pairs that lie between those offsets. See ListedDeadlines::remove_place.
  static void erase(Value::Ptr& value, size_t offset, size_t end, size_t count = 1);

  size_t size() const { return bytes_.empty() ? 0 : load<uint16_t>(bytes_.data()); }
  bool has_repeats() const;
  size_t end() const { return std::max(bytes_.size(), kStart); }

  Pair at(size_t offset) const {
    const std::string_view member = read_counted(&bytes_[offset]);
    const std::string_view cell = read_counted(end_of(member));
    return {member, cell, offset, static_cast<size_t>(end_of(cell) - bytes_.data())};
  }
  // The offset that is `count` pairs further on.
  size_t skip(size_t count, size_t offset = kStart) const {
    for (; count > 0; --count) offset = at(offset).end;
    return offset;
  }

  template <typename Test>
  std::optional<Pair> find_if(const Test& test) const {
    for (size_t offset = kStart; offset < bytes_.size();) {
      const Pair pair = at(offset);
      if (test(pair)) return pair;
      offset = pair.end;
    }
    return {};
  }
  std::optional<Pair> find(std::string_view member) const {
    return find_if([&](const Pair& pair) { return same_bytes(pair.member, member); });
  }
  template <typename Visit>
  void for_each(Visit&& visit) const {
    find_if([&](const Pair& pair) {
      visit(pair);
      return false;
    });
  }

 private:
  std::string_view bytes_;
};

}  // namespace venn
