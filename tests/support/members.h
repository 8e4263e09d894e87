#pragma once

#include <string>
#include <string_view>

#include "venn/core/floats.h"
#include "venn/core/set/value_types.h"

namespace venn::test {

// All that a collection keeps for one member. Adding zero drops the sign that a listpack drops.
inline std::string describe_member(const Value& value, std::string_view member) {
  std::string text = std::to_string(SetView(&value).deadline_of(member).value_or(0)) + ' ';
  if (value.type() == ValueType::kHash) text += HashView(&value).find(member).value_or("");
  if (value.type() == ValueType::kSortedSet)
    text += format_double(SortedSetView(&value).score_of(member).value_or(0) + 0.0);
  return text;
}

}  // namespace venn::test
