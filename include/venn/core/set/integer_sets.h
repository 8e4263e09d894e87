#pragma once

#include <optional>

#include "venn/core/set/set.h"

// Sets as tables of integers, which is how a Roaring bitmap is read and written.
namespace venn {

// An empty set, for `integers_in` to fill. It should be compacted afterwards.
Value::Ptr make_integer_set(std::string_view label, const SetContext& context);
IdTable& integers_in(Value& set);

// Nothing if some member is no integer.
std::optional<IdTable> integers_of(SetView set, const SetContext& context);

}  // namespace venn
