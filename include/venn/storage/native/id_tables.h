#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "venn/core/ids/id_table.h"
#include "venn/core/steps.h"
#include "venn/storage/native/string_pages.h"

// Tables of ids as they are stored: the directory's nodes and the leaves, just as they lie in
// memory. A piece that tables share is written once, and is shared again when it is read.
namespace venn::native {

// Calls `visit` with lists of the ids that `table` has and `other` lacks. Leaves that the two share
// are passed over.
Steps visit_surplus(const IdTable& table, const IdTable& other,
                    std::function<void(std::span<uint64_t>)> visit);

// The tables must last as long as the writer, and be all of integers or all of strings.
class TableWriter {
 public:
  explicit TableWriter(rdb::Encoder& out) : out_(out) {}

  Steps write(const IdTable& table);

 private:
  Steps write_node(const Shared<IdDirectory::Node>& node);
  void write_leaf(const Shared<IdLeaf>& leaf);
  // False if the piece has been written before, and so needs no more.
  template <typename Piece>
  bool begin(const Shared<Piece>& piece, uint8_t kind);

  rdb::Encoder& out_;
  std::unordered_map<const void*, uint64_t> written_;  // of the shared pieces
};

class TableReader {
 public:
  // For integers.
  explicit TableReader(rdb::Decoder& in) : in_(in) {}
  TableReader(rdb::Decoder& in, const StoredStrings& strings, RefCounts& counts)
      : in_(in), strings_(&strings), counts_(&counts) {}

  // The table must be empty.
  Steps read(IdTable& table);

 private:
  struct Piece {
    IdDirectory::Entry entry{};
    uint64_t last = 0;  // of its last chunk
    size_t height = 0;
    size_t leaf_bytes = 0;
    size_t family = 0;  // that of the table which brought it, if strings are renumbered
  };

  // A table whose pieces later ones may share, before and after renumbering.
  struct Family {
    IdTable stored;
    IdTable renumbered;
  };

  Steps read_node(Piece& node, size_t depth);
  Piece read_leaf(IdLeaf::Form form);
  Piece recall();
  void append(Piece& node, Piece child);
  bool is_renumbered() const { return strings_ != nullptr && strings_->is_renumbered(); }
  Steps renumber(const IdTable& stored, IdTable& table);

  rdb::Decoder& in_;
  const StoredStrings* strings_ = nullptr;
  RefCounts* counts_ = nullptr;
  std::vector<Piece> shared_;
  std::vector<Family> families_;
  std::optional<size_t> largest_recalled_;  // by the table that is being read
};

// The union of many tables of small ids, in time that follows their distinct pieces.
class TableUnion {
 public:
  void add(const IdTable& table);
  IdTable result() const;

 private:
  void add(const IdDirectory::Node& node);
  uint64_t* bitmap_for(uint64_t id);

  std::vector<std::vector<uint64_t>> chunks_;
  std::unordered_set<const void*> seen_;  // of the shared pieces
};

}  // namespace venn::native
