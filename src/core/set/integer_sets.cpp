#include "venn/core/set/integer_sets.h"

namespace venn {

Value::Ptr make_integer_set(std::string_view label, const SetContext& context) {
  return Value::make(label, std::make_unique<Hashtable>(context.dictionary));
}

IdTable& integers_in(Value& set) { return set.table().ids(); }

std::optional<IdTable> integers_of(SetView set, const SetContext& context) {
  Hashtable converted(context.dictionary);
  if (!set.has(Encoding::kHashtable)) insert_all(converted, set);
  const Hashtable& table = set.has(Encoding::kHashtable) ? set.value()->table() : converted;
  return table.strings().size() == 0 ? std::optional(table.ids()) : std::nullopt;
}

}  // namespace venn
