#pragma once

#include <optional>
#include <string_view>

#include "venn/core/set/column/pair_list.h"
#include "venn/core/set/value.h"

namespace venn {

// Members in insertion order. The payload is a count byte, then counted strings. The byte
// saturates at 255, past which the members are counted by walking. An empty payload is empty.
// It also reads the members of a PairList, so that any collection can stand for a set.
class Listpack {
 public:
  explicit Listpack(const Value& value)
      : bytes_(ListedDeadlines::listing_of(value)), has_cells_(!value.is_set()) {}

  // `counted` holds `size` distinct members as counted strings.
  static Value::Ptr make(std::string_view label, size_t size, std::string_view counted);
  // The member must be absent.
  static void append(Value::Ptr& value, std::string_view member);
  static bool erase(Value::Ptr& value, std::string_view member);

  size_t size() const;
  bool contains(std::string_view member) const { return find(member).has_value(); }
  std::optional<size_t> index_of(std::string_view member) const;
  std::string_view operator[](size_t index) const;

  template <typename Visit>
  void for_each(Visit&& visit) const {
    for (size_t offset = start(); offset < bytes_.size();) visit(next(offset));
  }

 private:
  size_t start() const { return has_cells_ ? PairList::kStart : 1; }
  std::string_view next(size_t& offset) const {
    const std::string_view member = read_counted(&bytes_[offset]);
    offset = static_cast<size_t>(end_of(member) - bytes_.data());
    if (has_cells_) [[unlikely]]
      offset += counted_size(read_counted(end_of(member)));
    return member;
  }

  std::optional<size_t> find(std::string_view member) const;

  std::string_view bytes_;
  bool has_cells_;
};

}  // namespace venn
