#pragma once

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <vector>

#include "venn/core/set/set.h"

namespace venn::test {

using Names = std::vector<std::string>;
using Model = std::set<std::string>;

// Each kind of member takes its own path through the tables.
enum class Shape : uint8_t {
  kDenseIds,      // bitmaps, on both sides of zero
  kSparseIds,     // lists, with hundreds of ids in a chunk
  kWideIds,       // all 64 bits
  kExtremeIds,    // runs at both ends of the range
  kShortStrings,  // packed in pages
  kLongStrings,   // on both sides of a page's limit and of the one-byte length
  kMixed,
};

inline constexpr std::array kShapes = {
    Shape::kDenseIds,     Shape::kSparseIds,   Shape::kWideIds, Shape::kExtremeIds,
    Shape::kShortStrings, Shape::kLongStrings, Shape::kMixed};

inline std::string name_of(Shape shape) {
  constexpr std::array kNames = {"DenseIds",     "SparseIds",   "WideIds", "ExtremeIds",
                                 "ShortStrings", "LongStrings", "Mixed"};
  return kNames.at(static_cast<size_t>(shape));
}

// The same for the same arguments, and different for each index of a shape.
inline std::string member_at(Shape shape, size_t index) {
  const auto number = static_cast<int64_t>(index);
  switch (shape) {
    case Shape::kDenseIds:
      return std::to_string((number * 5) - 4000);
    case Shape::kSparseIds:
      return std::to_string((number * 100) + 1'000'000'000);
    case Shape::kWideIds:
      return std::to_string(static_cast<int64_t>((index + 1) * 0x9e3779b97f4a7c15));
    case Shape::kExtremeIds:
      return std::to_string(index % 2 == 0 ? INT64_MAX - (number / 2) : INT64_MIN + (number / 2));
    case Shape::kShortStrings:
      return index == 0 ? "" : "user:" + std::to_string(index);
    case Shape::kLongStrings:
      return std::to_string(index) + std::string(120 + (index % 150), '\0');
    default:
      return member_at(kShapes.at(index % (kShapes.size() - 1)), index);
  }
}

inline Names members_between(Shape shape, size_t first, size_t end) {
  Names members;
  for (size_t index = first; index < end; ++index) members.push_back(member_at(shape, index));
  return members;
}

inline std::vector<std::string_view> views_of(const Names& names) {
  return {names.begin(), names.end()};
}

inline std::string text_of(Member member) {
  std::string result;
  member.with_text([&](std::string_view text) { result = text; });
  return result;
}

// In the set's own order.
inline Names list(SetView set) {
  Names members;
  set.for_each([&](std::string_view member) { members.emplace_back(member); });
  return members;
}

// Whether these are the model's members, once each.
inline bool lists_exactly(Names members, const Model& model) {
  std::ranges::sort(members);
  return std::ranges::equal(members, model);
}

inline const Hasher& fixed_hasher() {
  static const Hasher hasher = Hasher::from(Random(7));
  return hasher;
}

inline Dictionary& shared_dictionary() {
  static Dictionary dictionary(fixed_hasher());
  return dictionary;
}

inline SetContext context_with(const SetLimits& limits) {
  return {fixed_hasher(), limits, shared_dictionary()};
}

inline SetContext default_context() {
  static const SetLimits limits;
  return context_with(limits);
}

inline void sweep(Dictionary& dictionary = shared_dictionary()) {
  while (dictionary.sweep_some()) {
  }
}

// A set beside a std::set of what it should hold.
struct MirroredSet {
  explicit MirroredSet(const SetLimits& thresholds = {}) : limits(thresholds) {}
  explicit MirroredSet(const Names& members) { add(members); }

  Set edit() { return {value, context_with(limits)}; }
  SetView view() const { return SetView(value.get()); }
  Encoding encoding() const { return value->encoding(); }

  // These return whether the set reported as many changes as the model made.
  bool add(const Names& members) {
    const size_t before = model.size();
    model.insert(members.begin(), members.end());
    return edit().add_all(views_of(members)) == model.size() - before;
  }
  bool remove(const Names& members) {
    size_t removed = 0;
    for (const std::string& member : members) removed += model.erase(member);
    const bool is_right = edit().remove_all(views_of(members)) == removed;
    sweep();  // so that every test meets numbers that are used again
    return is_right;
  }

  bool agrees() const {
    return view().size() == model.size() && lists_exactly(list(view()), model) &&
           std::ranges::all_of(model, [&](const auto& member) { return view().contains(member); });
  }

  SetLimits limits;
  Value::Ptr value = Set::make_empty("label");
  Model model;
};

}  // namespace venn::test
