#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <string_view>

#include "venn/core/set/hash/hash.h"
#include "venn/core/set/set.h"
#include "venn/core/set/sorted/sorted_set.h"

// The table of operations for each type of value. Code that depends on the type goes through
// `with_type`, so a new one does not compile until it has them all. Storage adds how each is saved.
namespace venn {

inline constexpr std::array kValueTypes = {ValueType::kString, ValueType::kSet,
                                           ValueType::kSortedSet, ValueType::kHash};

template <typename Type>
concept TypeOperations = requires(const Value& value, Value& dying, std::string_view label) {
  { Type::kName } -> std::convertible_to<std::string_view>;  // as TYPE gives it
  { Type::make_empty(label) } -> std::same_as<Value::Ptr>;
  { Type::encoding_name(value) } -> std::same_as<std::string_view>;
  // These four are for a value that has pieces.
  { Type::clone_pieces(value, label) } -> std::same_as<Value::Ptr>;
  { Type::memory_of_pieces(value) } -> std::same_as<size_t>;
  { Type::free_some_pieces(dying) } -> std::same_as<bool>;
  Type::free_pieces(dying);
};

struct StringType {
  static constexpr std::string_view kName = "string";

  static Value::Ptr make_empty(std::string_view label) {
    return Value::make(label, Encoding::kString);
  }
  static std::string_view encoding_name(const Value& value);
  // A string has none.
  static Value::Ptr clone_pieces(const Value& /*value*/, std::string_view /*label*/) { return {}; }
  static size_t memory_of_pieces(const Value& /*value*/) { return 0; }
  static bool free_some_pieces(Value& /*value*/) { return false; }
  static void free_pieces(Value& /*value*/) {}
};

// What the collections have in common. A large one is a `Table`, and perhaps its members'
// deadlines.
template <typename Table>
struct CollectionType {
  static Value::Ptr clone_pieces(const Value& value, std::string_view label) {
    Value::Ptr copy =
        Value::make(label, std::make_unique<Table>(static_cast<const Table&>(value.table())));
    if (value.has_member_deadlines())
      Value::set_member_deadlines(copy,
                                  std::make_unique<MemberDeadlines>(value.member_deadlines()));
    return copy;
  }
  static size_t memory_of_pieces(const Value& value) {
    return static_cast<const Table&>(value.table()).memory_usage() +
           (value.has_member_deadlines() ? value.member_deadlines().memory_usage() : 0);
  }
  static bool free_some_pieces(Value& value) {
    if (value.has_member_deadlines() && value.member_deadlines().dismantle_some()) return true;
    return static_cast<Table&>(value.table()).dismantle_some();
  }
  static void free_pieces(Value& value) {
    if (value.has_member_deadlines())
      std::default_delete<MemberDeadlines>()(&value.member_deadlines());
    std::default_delete<Table>()(&static_cast<Table&>(value.table()));
  }
};

struct SetType : CollectionType<Hashtable> {
  static constexpr std::string_view kName = "set";

  static Value::Ptr make_empty(std::string_view label) { return Set::make_empty(label); }
  static std::string_view encoding_name(const Value& value);
};

struct SortedSetType : CollectionType<ScoredTable> {
  static constexpr std::string_view kName = "zset";

  static Value::Ptr make_empty(std::string_view label) { return SortedSet::make_empty(label); }
  static std::string_view encoding_name(const Value& value) {
    return value.has_pieces() ? "skiplist" : "listpack";
  }
};

struct HashType : CollectionType<FieldTable> {
  static constexpr std::string_view kName = "hash";

  static Value::Ptr make_empty(std::string_view label) { return Hash::make_empty(label); }
  static std::string_view encoding_name(const Value& value);
};

// Calls `visit` with that type's operations.
template <typename Visit>
decltype(auto) with_type(ValueType type, Visit&& visit) {
  const auto checked = [&](TypeOperations auto operations) { return visit(operations); };
  switch (type) {
    case ValueType::kString:
      return checked(StringType());
    case ValueType::kSortedSet:
      return checked(SortedSetType());
    case ValueType::kHash:
      return checked(HashType());
    case ValueType::kSet:
      break;
  }
  return checked(SetType());
}

inline std::string_view name_of(ValueType type) {
  return with_type(type, [](auto operations) { return operations.kName; });
}
inline Value::Ptr make_empty(ValueType type, std::string_view label) {
  return with_type(type, [&](auto operations) { return operations.make_empty(label); });
}
// In members, or bytes.
inline size_t size_of(const Value& value) {
  return value.is_string() ? value.payload().size() : SetView(&value).size();
}
// A key that holds one is deleted.
inline bool is_empty_collection(const Value& value) {
  return !value.is_string() && size_of(value) == 0;
}

inline std::string_view encoding_name(const Value& value) {
  return with_type(value.type(), [&](auto operations) { return operations.encoding_name(value); });
}

// Takes the most compact encoding that fits: see Set::compact.
void compact(Value::Ptr& value, const SetContext& context);

// The rest are for the types whose members can have deadlines, which are sets and hashes.

// The command that removes a member.
inline std::string_view removal_command(const Value& value) {
  return value.is_set() ? "SREM" : "HDEL";
}
// Removes a step's worth of the members that are due, and returns them.
std::vector<std::string> remove_some_due(Value::Ptr& value, const SetContext& context, int64_t now);
// The value must have some.
void drop_deadlines(Value::Ptr& value);
// Makes a member of the copy, with its deadline, what it is in the original.
void mirror_member(Value::Ptr& copy, const SetContext& context, const Value& original,
                   std::string_view member);

}  // namespace venn
