#include "venn/core/algebra/listpack_union.h"

namespace venn {

size_t ListpackUnion::add(const Listpack& listpack) {
  size_t work = 0;
  listpack.for_each([&](std::string_view member) {
    const auto number = parse_integer(member);
    const bool is_wanted = number.has_value() == (kind_ == IdKind::kInteger);
    work += is_wanted ? 2U : 1U;
    if (!is_wanted) return;
    number ? integers_.push_back(to_id(*number)) : strings_.push_back(member);
  });
  return work;
}

void ListpackUnion::flush() {
  if (!integers_.empty()) table_.ids().insert_all(integers_);
  if (!strings_.empty())
    interns_ ? table_.strings().insert_all(strings_) : table_.strings().insert_known(strings_);
  integers_.clear();
  strings_.clear();
}

}  // namespace venn
