#pragma once

#include <array>
#include <optional>
#include <span>

#include "venn/core/set/column/counted_tree.h"
#include "venn/core/set/column/packed_ids.h"
#include "venn/core/set/hashtable.h"

namespace venn {

// The cells of some neighbouring ids, side by side in the ids' order. A cell is plain bytes. If it
// has `retain` and `release`, then each leaf that has it holds one reference.
template <typename Cell>
class ColumnLeaf : public Shareable {
 public:
  using Key = uint64_t;
  static constexpr size_t kMostEntries = 256;

  ColumnLeaf() = default;
  ColumnLeaf(const ColumnLeaf& other) : Shareable(other), ids_(other.ids_) {
    cells_.assign(other.cells_, size());
    if constexpr (kIsCounted) {
      for (const Cell& cell : cells()) cell.retain();
    }
  }
  ColumnLeaf& operator=(const ColumnLeaf&) = delete;
  ~ColumnLeaf() {
    for (const Cell& cell : cells()) release(cell);
  }

  size_t size() const { return ids_.size(); }
  Key first() const { return ids_.first(); }
  const PackedIds& ids() const { return ids_; }
  std::span<const Cell> cells() const { return {cells_.data(), size()}; }
  size_t memory_usage() const { return sizeof(*this) + ids_.memory_usage() + cells_.bytes(); }

  const Cell* find(uint64_t id) const {
    const size_t index = ids_.count_below(id);
    return holds_at(index, id) ? &cells_[index] : nullptr;
  }
  void prefetch(uint64_t id) const {
    constexpr size_t kLine = kCacheLine / sizeof(Cell);
    const size_t likely = ids_.guess(id);
    venn::prefetch(ids_.address_of(likely));
    venn::prefetch(&cells_[likely - std::min(likely, kLine)], 3 * kCacheLine);
  }

  // It takes over the cell's reference.
  void assign(uint64_t id, Cell cell) {
    const size_t index = ids_.count_below(id);
    holds_at(index, id) ? release(std::exchange(cells_[index], cell)) : insert(index, id, cell);
  }

  // The id must be present.
  void erase(uint64_t id) {
    const size_t index = ids_.count_below(id);
    release(cells_[index]);
    cells_.close(size(), index, 1);
    ids_.erase(index);
  }

  void move_tail(size_t index, ColumnLeaf& to) {
    const size_t count = size() - index;
    std::copy_n(&cells_[index], count, to.cells_.open(to.size(), to.size(), count));
    cells_.close(size(), index, count);
    ids_.move_tail(index, to.ids_);
  }

 private:
  static constexpr bool kIsCounted = requires(const Cell& cell) { cell.retain(); };

  static void release([[maybe_unused]] const Cell& cell) {
    if constexpr (kIsCounted) cell.release();
  }
  bool holds_at(size_t index, uint64_t id) const { return index < size() && ids_[index] == id; }
  void insert(size_t index, uint64_t id, Cell cell) {
    *cells_.open(size(), index, 1) = cell;
    ids_.insert(index, id);
  }

  PackedIds ids_;
  Buffer<Cell> cells_;
};

// A cell for each member of a hashtable, kept beside it so that algebra never meets them. The table
// keeps the strings' numbers alive. A copy takes constant time.
template <typename Cell>
class Column {
 public:
  using Leaf = ColumnLeaf<Cell>;
  using Half = CountedTree<Leaf>;

  // The search that leads to an id's leaf.
  static auto up_to(uint64_t id) {
    return [id](uint64_t first) { return first <= id; };
  }

  const Half& half(IdKind kind) const { return halves_[static_cast<size_t>(kind)]; }
  Half& half(IdKind kind) { return halves_[static_cast<size_t>(kind)]; }
  size_t memory_usage() const { return halves_[0].memory_usage() + halves_[1].memory_usage(); }

  // Null if it is absent. It lasts until the column changes.
  const Cell* find(MemberId member) const {
    const Half& tree = half(member.kind);
    return tree.size() == 0 ? nullptr : tree.leaf_for(up_to(member.id)).find(member.id);
  }

  void assign(MemberId member, Cell cell) {
    half(member.kind).edit(up_to(member.id), [&](Leaf& leaf) { leaf.assign(member.id, cell); });
  }
  // The member must be present.
  void erase(MemberId member) {
    half(member.kind).edit(up_to(member.id), [&](Leaf& leaf) { leaf.erase(member.id); });
  }

  // Frees a bounded part. False when nothing was left. No lookup may follow.
  bool dismantle_some() { return halves_[0].dismantle_some() || halves_[1].dismantle_some(); }

 private:
  std::array<Half, 2> halves_;
};

// Hashtable::scan, with each member's text and cell.
template <typename Cell, typename Visit>
uint64_t scan_with_cells(const Hashtable& table, const Column<Cell>& column, uint64_t cursor,
                         size_t count, const Visit& visit) {
  return table.scan(
      cursor, count,
      [&](int64_t number) {
        visit(Decimal(number).text(), *column.find({to_id(number), IdKind::kInteger}));
      },
      [&](Ids numbers) {
        table.dictionary().for_each_text(numbers, [&, at = size_t{0}](auto text) mutable {
          visit(text, *column.find({numbers[at++], IdKind::kString}));
        });
      });
}

}  // namespace venn
