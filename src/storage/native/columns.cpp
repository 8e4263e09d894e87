#include "venn/storage/native/columns.h"

#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <string>

#include "venn/core/set/member_deadlines.h"
#include "venn/core/set/value_types.h"

namespace venn::native {
namespace {

constexpr std::array kIdKinds = {IdKind::kInteger, IdKind::kString};

// Calls `use` with a value's column of scores or of fields' values, if it has one.
template <typename Use>
void with_column(const Value& value, const Use& use) {
  if (const ScoredTable* table =
          value.type() == ValueType::kSortedSet ? SortedSetView(&value).table() : nullptr)
    use(table->scores);
  if (const FieldTable* table =
          value.type() == ValueType::kHash ? HashView(&value).table() : nullptr)
    use(table->values);
}

// One half of a column, or of the deadlines, of a value that may be null. Each offers:
//   with_leaf_from(id, use)  calls `use(address, ids, cell_at)` for the first leaf that
//                            has an id from this one on
//   find(id)                 the id's cell: null or kForever for none
template <typename Cell>
struct CellsOf {
  template <typename Use>
  void with_leaf_from(uint64_t id, const Use& use) const {
    if (column == nullptr || column->half(kind).size() == 0) return;
    const auto& tree = column->half(kind);
    const auto [found, before] = tree.find(Column<Cell>::up_to(id));
    const bool is_past = found.ids().last() < id;
    if (is_past && before + found.size() == tree.size()) return;
    const auto& leaf = is_past ? tree.leaf_at(before + found.size()).leaf : found;
    use(&leaf, leaf.ids(), [&](size_t at) { return &leaf.cells()[at]; });
  }
  const Cell* find(uint64_t id) const {
    return column != nullptr ? column->find({id, kind}) : nullptr;
  }

  const Column<Cell>* column;
  IdKind kind;
};

struct DeadlinesOf {
  template <typename Use>
  void with_leaf_from(uint64_t id, const Use& use) const {
    if (deadlines == nullptr) return;
    deadlines->with_tree(kind, [&]<typename Key>(const DeadlineTree<Key>& tree) {
      if (std::in_range<Key>(id)) tree.with_leaf_from(static_cast<Key>(id), use);
    });
  }
  int64_t find(uint64_t id) const {
    return deadlines != nullptr ? deadlines->of({id, kind}) : kForever;
  }

  const MemberDeadlines* deadlines;
  IdKind kind;
};

bool is_same_cell(int64_t deadline, int64_t other) { return deadline == other; }
bool is_same_cell(const double* score, const double* other) {
  return other != nullptr && std::bit_cast<uint64_t>(*score) == std::bit_cast<uint64_t>(*other);
}
bool is_same_cell(const TextCell* cell, const TextCell* other) {
  return other != nullptr && cell->text() == other->text();
}

void write_cell(rdb::Encoder& out, int64_t deadline) {
  out.length(deadline == kForever ? 0 : static_cast<uint64_t>(deadline));
}
void write_cell(rdb::Encoder& out, const double* score) { out.fixed(*score); }
void write_cell(rdb::Encoder& out, const TextCell* cell) { out.string(cell->text()); }

// A list is blocks of ascending ids, and then a zero. A block is its size, and for each id its
// distance from the one before, or from zero, and its cell if it has one.
template <typename WriteCell>
void write_block(rdb::Encoder& out, std::span<const uint64_t> ids, const WriteCell& write_cell_at) {
  if (!ids.empty()) out.length(ids.size());
  for (size_t at = 0; at < ids.size(); ++at) {
    out.length(ids[at] - (at == 0 ? 0 : ids[at - 1]));
    write_cell_at(at);
  }
}

// For the entries of `half` in leaves that `other` does not share, if `choose(cell, others_cell)`
// gives a cell to write.
template <typename Half, typename Choose>
Steps write_unshared(rdb::Encoder& out, Half half, Half other, Choose choose) {
  using Cell = decltype(half.find(0));
  std::vector<uint64_t> chosen;
  std::vector<Cell> cells;
  for (std::optional<uint64_t> next = 0; next;) {
    const auto visit = [&](const void* leaf, const auto& ids, const auto& cell_at) {
      if (const uint64_t last = ids[ids.size() - 1]; last != UINT64_MAX) next = last + 1;
      bool is_shared = false;
      other.with_leaf_from(ids[0],
                           [&](const void* theirs, const auto&...) { is_shared = theirs == leaf; });
      for (size_t at = 0; at < ids.size() && !is_shared; ++at) {
        const std::optional<Cell> cell = choose(cell_at(at), other.find(ids[at]));
        if (!cell) continue;
        chosen.push_back(ids[at]);
        cells.push_back(*cell);
      }
    };
    half.with_leaf_from(std::exchange(next, {}).value_or(0), visit);
    write_block(out, chosen, [&](size_t at) { write_cell(out, cells[at]); });
    chosen.clear();
    cells.clear();
    co_yield {};
  }
}

template <typename Half>
Steps write_changed(rdb::Encoder& out, Half half, Half base) {
  return write_unshared(out, half, base, [](auto cell, auto old) {
    return is_same_cell(cell, old) ? std::nullopt : std::optional(cell);
  });
}

Steps end_list(rdb::Encoder& out) {
  out.length(0);
  co_return;
}

// The three lists of one half.
std::array<Steps, 7> lists_of(rdb::Encoder& out, const Value& value, const Value* base,
                              IdKind kind) {
  Steps removed;
  Steps assigned;
  if (base != nullptr) {
    const auto write = [&out](std::span<uint64_t> ids) { write_block(out, ids, [](size_t) {}); };
    removed = visit_surplus(base->table().half(kind), value.table().half(kind), write);
    if (value.is_set())
      assigned = visit_surplus(value.table().half(kind), base->table().half(kind), write);
  }
  with_column(value, [&]<typename Cell>(const Column<Cell>& column) {
    CellsOf<Cell> old{nullptr, kind};
    if (base != nullptr) {
      with_column(*base, [&]<typename Other>(const Column<Other>& theirs) {
        if constexpr (std::same_as<Cell, Other>) old.column = &theirs;
      });
    }
    assigned = write_changed(out, CellsOf<Cell>{&column, kind}, old);
  });
  const DeadlinesOf deadlines{SetView(&value).deadline_trees(), kind};
  const DeadlinesOf old{SetView(base).deadline_trees(), kind};
  Steps cleared = write_unshared(out, old, deadlines, [](int64_t, int64_t now) {
    return now == kForever ? std::optional(kForever) : std::nullopt;
  });
  return {std::move(removed),
          end_list(out),
          std::move(assigned),
          end_list(out),
          write_changed(out, deadlines, old),
          std::move(cleared),
          end_list(out)};
}

// Edits a value by the same calls as commands make, so that no input can leave it unsound.
class Patcher {
 public:
  Patcher(rdb::Decoder& in, const StoredStrings& strings, const SetContext& context,
          Value::Ptr& value)
      : in_(in), strings_(strings), context_(context), value_(value) {}

  void apply(void (Patcher::*edit)(std::string_view), MemberId member) {
    if (member.kind == IdKind::kString) {
      if (!strings_.has(member.id)) in_.bytes().fail("a member has a number that no string has");
      member.id = strings_.number_for(member.id);
    }
    value_->table().member(member).with_text([&](auto text) { (this->*edit)(text); });
  }

  void remove(std::string_view member) {
    if (value_->is_set()) Set(value_, context_).remove(member);
    if (value_->type() == ValueType::kSortedSet) SortedSet(value_, context_).remove(member);
    if (value_->type() == ValueType::kHash) Hash(value_, context_).remove(member);
  }

  void assign(std::string_view member) {
    if (value_->is_set()) {
      Set(value_, context_).add(member);
    } else if (value_->type() == ValueType::kHash) {
      Hash(value_, context_).assign(member, in_.string(), Hash::OldDeadline::kKept);
    } else {
      const auto score = in_.bytes().take<double>();
      if (std::isnan(score)) in_.bytes().fail("a score is not a number");
      SortedSet(value_, context_).assign(member, score);
    }
  }

  void set_deadline(std::string_view member) {
    const uint64_t time = in_.length();
    if (std::cmp_greater(time, kLastDeadline) || value_->type() == ValueType::kSortedSet)
      in_.bytes().fail("a member's deadline is invalid");
    Set(value_, context_)
        .set_deadlines({&member, 1}, time == 0 ? kForever : static_cast<int64_t>(time));
  }

 private:
  rdb::Decoder& in_;
  const StoredStrings& strings_;
  const SetContext& context_;
  Value::Ptr& value_;
};

}  // namespace

void visit_shared_pieces(const Value& value,
                         const std::function<bool(const void*, const void*)>& enter) {
  for (const IdKind kind : kIdKinds) {
    with_column(value, [&](const auto& column) { column.half(kind).visit_pieces(enter); });
    if (value.has_member_deadlines())
      value.member_deadlines().with_tree(kind, [&](const auto& tree) { tree.visit_pieces(enter); });
  }
}

Steps write_differences(rdb::Encoder& out, const Value& value, const Value* base) {
  for (const IdKind kind : kIdKinds) {
    for (Steps& part : lists_of(out, value, base, kind)) {
      while (part.step()) co_yield {};
    }
  }
}

Steps apply_differences(rdb::Decoder& in, const StoredStrings& strings, const SetContext& context,
                        Value::Ptr& value) {
  constexpr size_t kEntriesInAStep = 128;
  Patcher patcher(in, strings, context, value);
  size_t entries = 0;
  for (const IdKind kind : kIdKinds) {
    for (const auto edit : {&Patcher::remove, &Patcher::assign, &Patcher::set_deadline}) {
      while (uint64_t left = in.length()) {
        for (uint64_t id = 0; left > 0; --left) {
          id += in.length();
          patcher.apply(edit, {id, kind});
          if (++entries % kEntriesInAStep == 0) co_yield {};
        }
      }
    }
  }
}

}  // namespace venn::native
