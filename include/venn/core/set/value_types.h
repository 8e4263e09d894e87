#pragma once

#include <array>
#include <concepts>
#include <string_view>

#include "venn/core/set/set.h"

// The table of operations for each type of value. Code that depends on the type goes through
// `with_type`, so a new one does not compile until it has them all. Storage adds how each is saved.
namespace venn {

inline constexpr std::array kValueTypes = {ValueType::kString, ValueType::kSet};

template <typename Type>
concept TypeOperations = requires(const Value& value, Value& dying, std::string_view label) {
  { Type::kName } -> std::convertible_to<std::string_view>;  // as TYPE gives it
  // A key that holds an empty collection is deleted.
  { Type::kIsCollection } -> std::convertible_to<bool>;
  { Type::make_empty(label) } -> std::same_as<Value::Ptr>;
  { Type::size(value) } -> std::same_as<size_t>;  // in members, or bytes
  { Type::encoding_name(value) } -> std::same_as<std::string_view>;
  // These four are for a value that has pieces.
  { Type::clone_pieces(value, label) } -> std::same_as<Value::Ptr>;
  { Type::memory_of_pieces(value) } -> std::same_as<size_t>;
  { Type::free_some_pieces(dying) } -> std::same_as<bool>;
  Type::free_pieces(dying);
};

struct StringType {
  static constexpr std::string_view kName = "string";
  static constexpr bool kIsCollection = false;

  static Value::Ptr make_empty(std::string_view label) {
    return Value::make(label, Encoding::kString);
  }
  static size_t size(const Value& value) { return value.payload().size(); }
  static std::string_view encoding_name(const Value& value);
  // A string has none.
  static Value::Ptr clone_pieces(const Value& /*value*/, std::string_view /*label*/) { return {}; }
  static size_t memory_of_pieces(const Value& /*value*/) { return 0; }
  static bool free_some_pieces(Value& /*value*/) { return false; }
  static void free_pieces(Value& /*value*/) {}
};

struct SetType {
  static constexpr std::string_view kName = "set";
  static constexpr bool kIsCollection = true;

  static Value::Ptr make_empty(std::string_view label) { return Set::make_empty(label); }
  static size_t size(const Value& value) { return SetView(&value).size(); }
  static std::string_view encoding_name(const Value& value);
  static Value::Ptr clone_pieces(const Value& value, std::string_view label);
  static size_t memory_of_pieces(const Value& value);
  static bool free_some_pieces(Value& value);
  static void free_pieces(Value& value);
};

// Calls `visit` with that type's operations.
template <typename Visit>
decltype(auto) with_type(ValueType type, Visit&& visit) {
  const auto checked = [&](TypeOperations auto operations) { return visit(operations); };
  switch (type) {
    case ValueType::kString:
      return checked(StringType());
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
inline size_t size_of(const Value& value) {
  return with_type(value.type(), [&](auto operations) { return operations.size(value); });
}
inline bool is_empty_collection(const Value& value) {
  return with_type(value.type(), [&](auto operations) {
    return operations.kIsCollection && operations.size(value) == 0;
  });
}
inline std::string_view encoding_name(const Value& value) {
  return with_type(value.type(), [&](auto operations) { return operations.encoding_name(value); });
}

}  // namespace venn
