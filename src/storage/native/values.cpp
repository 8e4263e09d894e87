#include "venn/storage/native/values.h"

#include "venn/core/set/hashtable.h"
#include "venn/core/set/intset.h"
#include "venn/core/set/value_types.h"
#include "venn/storage/native/columns.h"

namespace venn::native {

using rdb::Type;

std::optional<Type> ValueWriter::type_for(const Value& value) {
  if (value.is_shared_string()) return Type::kSharedString;
  if (value.has_pieces())
    return value.is_set() && !value.has_member_deadlines() ? Type::kSetOfTables : Type::kColumns;
  // RDB has no binary form for one integer of over 32 bits.
  const bool is_wide =
      value.encoding() == Encoding::kIntset && Intset(value).numbers().width == sizeof(int64_t);
  return is_wide ? std::optional(Type::kIntset) : std::nullopt;
}

Steps ValueWriter::write(const Value& value, Descent descent) {
  if (value.has_pieces())
    return type_for(value) == Type::kColumns ? write_columns(value, descent) : write_tables(value);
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

Steps ValueWriter::write_columns(const Value& value, Descent descent) {
  out_.fixed(value.type());
  out_.length(descent.base_number);
  out_.fixed(descent.is_a_base);
  if (value.is_set() && descent.base == nullptr) {
    for (Steps members = write_tables(value); members.step();) co_yield {};
  }
  for (Steps rest = write_differences(out_, value, descent.base); rest.step();) co_yield {};
}

void ValueWriter::write_shared_string(std::string_view text) {
  const auto [entry, is_new] = texts_.emplace(text.data(), texts_.size());
  out_.length(entry->second);
  if (is_new) out_.string_value(text);
}

bool ValueReader::reads(uint8_t type) {
  return static_cast<Type>(type) >= Type::kSharedString &&
         static_cast<Type>(type) <= Type::kColumns;
}

Steps ValueReader::read(Type type, std::string_view label, Value::Ptr& value) {
  if (type == Type::kSetOfTables) return read_set(label, value);
  if (type == Type::kColumns) return read_columns(label, value);
  value = read_shared_string(label);
  return {};
}

Steps ValueReader::read_set(std::string_view label, Value::Ptr& value) {
  value = Value::make(label, std::make_unique<Hashtable>(context_.dictionary));
  for (Steps members = read_tables(value->table()); members.step();) co_yield {};
  compact(value, context_);
}

Steps ValueReader::read_tables(Hashtable& table) {
  for (Steps half = integers_.read(table.ids()); half.step();) co_yield {};
  for (Steps half = strings_.read(table.strings().numbers()); half.step();) co_yield {};
}

Steps ValueReader::read_columns(std::string_view label, Value::Ptr& value) {
  const auto type = in_.bytes().take<ValueType>();
  const uint64_t base = in_.length();
  const bool is_a_base = in_.bytes().take<uint8_t>() != 0;
  if (base > bases_.size()) in_.bytes().fail("a key refers to a value that has not come");
  if (base != 0) {
    value = bases_[base - 1]->clone(label);
  } else if (type == ValueType::kSortedSet) {
    value = Value::make(label, std::make_unique<ScoredTable>(context_.dictionary));
  } else if (type == ValueType::kHash) {
    value = Value::make(label, std::make_unique<FieldTable>(context_.dictionary));
  } else {
    value = Value::make(label, std::make_unique<Hashtable>(context_.dictionary));
  }
  if (value->type() != type) in_.bytes().fail("a value has the wrong type");
  if (value->is_set() && base == 0) {
    for (Steps members = read_tables(value->table()); members.step();) co_yield {};
  }
  for (Steps rest = apply_differences(in_, dictionary_, context_, value); rest.step();) co_yield {};
  if (is_a_base) bases_.push_back(value->clone(""));
  compact(value, context_);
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
