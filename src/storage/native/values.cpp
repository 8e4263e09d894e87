#include "venn/storage/native/values.h"

#include "venn/core/set/hashtable.h"
#include "venn/core/set/intset.h"

namespace venn::native {

using rdb::Type;

std::optional<Type> ValueWriter::type_for(const Value& value) {
  if (value.is_shared_string()) return Type::kSharedString;
  if (!value.is_set()) return {};
  if (value.has_pieces())
    return value.has_member_deadlines() ? std::nullopt : std::optional(Type::kSetOfTables);
  // RDB has no binary form for one integer of over 32 bits.
  const bool is_wide =
      value.encoding() == Encoding::kIntset && Intset(value).numbers().width == sizeof(int64_t);
  return is_wide ? std::optional(Type::kIntset) : std::nullopt;
}

Steps ValueWriter::write(const Value& value) {
  if (value.has_pieces()) return write_tables(value);
  if (value.is_string()) {
    write_shared_string(value.payload());
    return {};
  }
  const PackedNumbers numbers = Intset(value).numbers();
  out_.length((2 * sizeof(uint32_t)) + (numbers.count * numbers.width));
  out_.fixed(static_cast<uint32_t>(numbers.width));
  out_.fixed(static_cast<uint32_t>(numbers.count));
  out_.raw({numbers.bytes, numbers.count * numbers.width});
  return {};
}

Steps ValueWriter::write_tables(const Value& value) {
  const Hashtable& table = value.table();
  for (Steps half = integers_.write(table.ids()); half.step();) co_yield {};
  for (Steps half = strings_.write(table.strings().numbers()); half.step();) co_yield {};
}

void ValueWriter::write_shared_string(std::string_view text) {
  const auto [entry, is_new] = texts_.emplace(text.data(), texts_.size());
  out_.length(entry->second);
  if (is_new) out_.string_value(text);
}

bool ValueReader::reads(uint8_t type) {
  return static_cast<Type>(type) == Type::kSetOfTables ||
         static_cast<Type>(type) == Type::kSharedString;
}

Steps ValueReader::read(Type type, std::string_view label, Value::Ptr& value) {
  if (type != Type::kSharedString) return read_tables(label, value);
  value = read_shared_string(label);
  return {};
}

Steps ValueReader::read_tables(std::string_view label, Value::Ptr& value) {
  value = Value::make(label, std::make_unique<Hashtable>(context_.dictionary));
  Hashtable& table = value->table();
  for (Steps half = integers_.read(table.ids()); half.step();) co_yield {};
  for (Steps half = strings_.read(table.strings().numbers()); half.step();) co_yield {};
  Set(value, context_).compact();
}

Value::Ptr ValueReader::read_shared_string(std::string_view label) {
  const uint64_t number = in_.length();
  if (number > texts_.size()) in_.bytes().fail("a key refers to a string that has not come");
  if (number < texts_.size()) return texts_[number]->clone(label);
  Value::Ptr value = Value::make(label, Encoding::kString, in_.string());
  texts_.push_back(Value::detach(value));
  return value;
}

}  // namespace venn::native
