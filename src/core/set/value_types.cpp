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
  if (value.encoding() == Encoding::kIntset) return "intset";
  return value.encoding() == Encoding::kListpack ? "listpack" : "hashtable";
}

Value::Ptr SetType::clone_pieces(const Value& value, std::string_view label) {
  Value::Ptr copy = Value::make(label, std::make_unique<Hashtable>(value.table()));
  if (value.has_member_deadlines())
    Value::set_member_deadlines(copy, std::make_unique<MemberDeadlines>(value.member_deadlines()));
  return copy;
}

size_t SetType::memory_of_pieces(const Value& value) {
  return value.table().memory_usage() +
         (value.has_member_deadlines() ? value.member_deadlines().memory_usage() : 0);
}

bool SetType::free_some_pieces(Value& value) {
  if (value.has_member_deadlines() && value.member_deadlines().dismantle_some()) return true;
  return value.table().dismantle_some();
}

void SetType::free_pieces(Value& value) {
  if (value.has_member_deadlines())
    std::default_delete<MemberDeadlines>()(&value.member_deadlines());
  std::default_delete<Hashtable>()(&value.table());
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
  return with_type(type(), [&](auto operations) { return operations.free_some_pieces(*this); });
}

}  // namespace venn
