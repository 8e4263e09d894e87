#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "venn/core/set/column/column.h"
#include "venn/core/set/column/pair_list.h"
#include "venn/core/set/hash/text_cell.h"
#include "venn/core/set/set.h"

namespace venn {

// A large hash: its fields, and their values by id. A small one is a PairList, in the order in
// which the fields came.
struct FieldTable : Hashtable {
  static constexpr ValueType kType = ValueType::kHash;

  using Hashtable::Hashtable;

  size_t memory_usage() const {
    return Hashtable::memory_usage() + values.memory_usage() + bytes_apart;
  }
  bool dismantle_some() { return values.dismantle_some() || Hashtable::dismantle_some(); }

  Column<TextCell> values;
  size_t bytes_apart = 0;  // of the values that do not lie in their cells
};

// Reads a hash in either encoding. A view of no value is empty.
class HashView {
 public:
  HashView() = default;
  explicit HashView(const Value* value) : value_(value) {}

  // Their deadlines are there too.
  SetView fields() const { return SetView(value_); }
  size_t size() const { return table() != nullptr ? table()->size() : pairs().size(); }
  bool empty() const { return size() == 0; }
  // Null for a listpack.
  const FieldTable* table() const {
    const bool is_large = value_ != nullptr && value_->has_pieces();
    return is_large ? &static_cast<const FieldTable&>(value_->table()) : nullptr;
  }

  // It lasts until the hash changes.
  std::optional<std::string_view> find(std::string_view field) const;

  // As SetView::scan, with each value.
  template <typename Visit>
  uint64_t scan(uint64_t cursor, size_t count, Visit&& visit) const {
    if (table() == nullptr) {
      pairs().for_each([&](const PairList::Pair& pair) { visit(pair.member, pair.cell); });
      return 0;
    }
    return scan_with_cells(
        *table(), table()->values, cursor, count,
        [&](std::string_view field, const TextCell& cell) { visit(field, cell.text()); });
  }

 private:
  PairList pairs() const { return value_ == nullptr ? PairList("") : PairList(*value_); }

  const Value* value_ = nullptr;
};

// Changes a hash, and alone decides its encoding. The value may move with any change.
class Hash {
 public:
  enum class OldDeadline : uint8_t { kCleared, kKept };

  Hash(Value::Ptr& value, const SetContext& context) : value_(value), context_(context) {}

  static Value::Ptr make_empty(std::string_view label) {
    return Value::make(label, ValueType::kHash, Encoding::kListpack);
  }

  HashView view() const { return HashView(value_.get()); }

  // Before a command sets so many fields: see SortedSet.
  void prepare_for(size_t count);
  // True if the field is new. The texts must not lie in the value.
  bool assign(std::string_view field, std::string_view text,
              OldDeadline old = OldDeadline::kCleared);
  bool remove(std::string_view field);
  // For a load. A listpack takes the field unchecked: see PairList::has_repeats.
  void append(std::string_view field, std::string_view text);

  // These three are as Set's.
  size_t set_deadlines(Texts fields, int64_t deadline);
  std::vector<std::string> remove_due(int64_t now, size_t most);
  void compact();

 private:
  FieldTable& table() { return static_cast<FieldTable&>(value_->table()); }
  bool assign_large(std::string_view field, std::string_view text, OldDeadline old);
  void erase_value(MemberId field);
  void clear_deadline(MemberId field);
  void become_large();

  Value::Ptr& value_;
  SetContext context_;
};

}  // namespace venn
