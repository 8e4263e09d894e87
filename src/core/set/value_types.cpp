#include "venn/core/set/value_types.h"

#include "venn/core/memory.h"
#include "venn/core/set/member_deadlines.h"
#include "venn/core/text.h"

namespace venn {

// Strings have one layout here. Each gets the name that Redis gives to one that was just SET.
std::string_view StringType::encoding_name(const Value& value) {
  constexpr size_t kLongestEmbedded = 44;
  if (parse_integer(value.payload())) return "int";
  return value.payload().size() <= kLongestEmbedded ? "embstr" : "raw";
}

std::string_view SetType::encoding_name(const Value& value) {
  return value.encoding() == Encoding::kIntset ? "intset" : HashType::encoding_name(value);
}

std::string_view HashType::encoding_name(const Value& value) {
  if (value.has_pieces()) return "hashtable";
  return value.is_timed_listpack() ? "listpackex" : "listpack";
}

void compact(Value::Ptr& value, const SetContext& context) {
  if (value->is_set()) Set(value, context).compact();
  if (value->type() == ValueType::kSortedSet) SortedSet(value, context).compact();
  if (value->type() == ValueType::kHash) Hash(value, context).compact();
}

std::vector<std::string> remove_some_due(Value::Ptr& value, const SetContext& context,
                                         int64_t now) {
  return value->is_set() ? Set(value, context).remove_due(now, Set::kDueInAStep)
                         : Hash(value, context).remove_due(now, Set::kDueInAStep);
}

void drop_deadlines(Value::Ptr& value) {
  value->has_pieces() ? Value::set_member_deadlines(value, nullptr) : ListedDeadlines::drop(value);
}

void mirror_member(Value::Ptr& copy, const SetContext& context, const Value& original,
                   std::string_view member) {
  const std::optional<int64_t> deadline = SetView(&original).deadline_of(member);
  if (copy->is_set()) {
    Set(copy, context).assign(member, deadline);
    return;
  }
  Hash hash(copy, context);
  if (const auto text = HashView(&original).find(member)) {
    hash.assign(member, *text, Hash::OldDeadline::kKept);
    hash.set_deadlines({&member, 1}, deadline.value_or(kForever));
  } else {
    hash.remove(member);
  }
}

void Value::Destroy::operator()(Value* value) const {
  if (value->has_pieces()) {
    with_type(value->type(), [&](auto operations) { operations.free_pieces(*value); });
  } else if (value->is_shared_string() && --value->shared_string().holders == 0) {
    std::default_delete<SharedString>()(&value->shared_string());
  }
  deallocate(value);
}

Value::Ptr Value::clone(std::string_view label) const {
  if (is_shared_string()) return point_to(shared_string(), label);
  const auto clone_pieces = [&](auto operations) { return operations.clone_pieces(*this, label); };
  Ptr copy = has_pieces() ? with_type(type(), clone_pieces) : make(label, encoding(), payload());
  copy->type_ = type_;
  copy->encoding_ = encoding_;
  copy->copy_marks(*this);
  return copy;
}

size_t Value::memory_usage() const {
  const size_t own = allocated_size(this);
  if (is_shared_string()) return own + shared_string().original->memory_usage();
  if (!has_pieces()) return own;
  return own +
         with_type(type(), [&](auto operations) { return operations.memory_of_pieces(*this); });
}

bool Value::dismantle_some() {
  return has_pieces() &&
         with_type(type(), [&](auto operations) { return operations.free_some_pieces(*this); });
}

}  // namespace venn
