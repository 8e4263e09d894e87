#pragma once

#include <cstdint>

#include "venn/core/bytes.h"
#include "venn/core/ids/id_table.h"

namespace venn {

// Ascending signed integers of 2, 4 or 8 bytes each, unaligned.
struct PackedNumbers {
  const char* bytes = nullptr;
  size_t count = 0;
  size_t width = 8;
};

// Goes forward through the ids of an unchanging table, or through packed numbers. What lies ahead
// is a piece: the rest of a list, or the rest of a leaf's containers.
class IdReader {
 public:
  // Both start as `seek` would leave them.
  IdReader(const IdTable& table, uint64_t position) : directory_(&table.directory()) {
    if (table.size() != 0) enter_leaf(position);
  }
  IdReader(const PackedNumbers& numbers, uint64_t position)
      : list_(numbers.bytes),
        end_(static_cast<uint32_t>(numbers.count)),
        width_(static_cast<uint8_t>(numbers.width)) {
    seek(position);
  }

  bool done() const { return index_ == end_; }
  bool in_list() const { return list_ != nullptr; }
  bool in_last_piece() const { return range_last_ == UINT64_MAX; }
  // How many ids or containers the piece has left.
  size_t remaining() const { return end_ - index_; }
  // The id, or the start of the container, that is `skipped` items ahead in the piece.
  [[gnu::always_inline]] uint64_t peek(size_t skipped = 0) const {
    const size_t index = index_ + skipped;
    if (!in_list()) return entry_->leaf->start_of(index);
    if (entry_ != nullptr) return load<uint64_t>(list_ + (8 * index));
    if (width_ == 8) return to_id(load<int64_t>(list_ + (8 * index)));
    return to_id(width_ == 4 ? load<int32_t>(list_ + (4 * index))
                             : load<int16_t>(list_ + (2 * index)));
  }

  uint64_t last_of_piece() const {
    return entry_ != nullptr && in_list() ? entry_->leaf->last() : peek(remaining() - 1);
  }

  [[gnu::always_inline]] Container container(size_t skipped = 0) const {
    Container next = entry_->leaf->container(index_ + skipped);
    next.home = &entry_->leaf;
    return next;
  }

  // For a reader that takes about so many ids at a time, in turn with others.
  void prefetch_ahead(size_t count) const;
  // For one that is about to search or merge a leaf's list: memory streams faster than it seeks.
  void prefetch_piece() const {
    // A window that ends in mid-leaf has already asked for the rest.
    if (in_list() && entry_ != nullptr && index_ < 8)
      prefetch(list_ + (size_t{index_} * 8), remaining() * 8);
  }

  void skip(size_t count) {
    index_ += static_cast<uint32_t>(count);
    if (done() && range_last_ != UINT64_MAX) enter_next_leaf();
  }

  // Moves to the first id that is not below `id`, or to the first container that is not.
  void seek(uint64_t id) {
    if (done() || peek() >= (in_list() ? id : chunk_start(id))) return;
    if (id > range_last_) {
      enter_leaf(id);
    } else {
      skip(count_below(in_list() ? id : chunk_start(id)));
    }
  }

  // How many items of the piece are not above `last`.
  size_t count_through(uint64_t last) const {
    return last_of_piece() <= last ? remaining() : count_below(last + 1);
  }

  // These take that many items of the piece.
  IdBlock take(size_t count, Arena& arena);
  uint64_t* copy_ids(size_t count, uint64_t* out);

 private:
  size_t count_below(uint64_t id) const;
  void enter_leaf(uint64_t position);
  void enter_next_leaf();
  void open_leaf();

  const IdDirectory* directory_ = nullptr;
  const IdDirectory::Entry* entry_ = nullptr;
  const char* list_ = nullptr;
  uint64_t range_last_ = UINT64_MAX;
  uint32_t index_ = 0;
  uint32_t end_ = 0;
  uint8_t width_ = 8;
  uint8_t later_entries_ = 0;  // in the same node
};

}  // namespace venn
