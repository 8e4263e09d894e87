#include "venn/storage/native/id_tables.h"

#include <bit>

namespace venn::native {
namespace {

using Node = IdDirectory::Node;
using Entry = IdDirectory::Entry;

// A piece starts with one of these, or with the number of a leaf's form.
constexpr uint8_t kNodePiece = 3;
constexpr uint8_t kRecalledPiece = 4;
constexpr uint8_t kNoPiece = 5;
// Added for one that may be recalled. Such pieces are numbered from 0, as they begin.
constexpr uint8_t kIsSharedPiece = 8;

constexpr size_t kTallestTable = 12;
constexpr size_t kLeavesInAStep = 8;

}  // namespace

Steps visit_surplus(const IdTable& table, const IdTable& other,
                    std::function<void(std::span<uint64_t>)> visit) {
  constexpr size_t kIdsInAStep = 4096;
  if (table.directory().root().get() == other.directory().root().get()) co_return;
  std::vector<uint64_t> batch;
  for (std::optional<uint64_t> next = 0; next && table.size() != 0;) {
    const IdDirectory::Place place = table.directory().find(*next);
    const IdLeaf& leaf = **place.leaf;
    const uint64_t first = *next;
    next = place.last != UINT64_MAX ? std::optional(place.last + 1) : std::nullopt;
    if (other.size() != 0 && &other.directory().leaf_for(leaf.first()) == &leaf) continue;
    size_t seen = 0;
    const auto take = [&](uint64_t id) {
      if (seen++ == kIdsInAStep) {
        next = id;
        return false;
      }
      if (!other.contains(id)) batch.push_back(id);
      return true;
    };
    leaf.visit_from(first, take);
    if (!batch.empty()) visit(batch);
    batch.clear();
    co_yield {};
  }
}

template <typename Piece>
bool TableWriter::begin(const Shared<Piece>& piece, uint8_t kind) {
  if (!piece.is_shared()) {
    out_.fixed(kind);
    return true;
  }
  const auto [entry, is_new] = written_.emplace(piece.get(), written_.size());
  out_.fixed(is_new ? static_cast<uint8_t>(kind + kIsSharedPiece) : kRecalledPiece);
  if (!is_new) out_.length(entry->second);
  return is_new;
}

Steps TableWriter::write(const IdTable& table) {
  if (table.size() != 0) return write_node(table.directory().root());
  out_.fixed(kNoPiece);
  return {};
}

Steps TableWriter::write_node(const Shared<Node>& node) {
  if (!begin(node, kNodePiece)) co_return;
  out_.length(node->entries.size());
  size_t leaves = 0;
  for (const Entry& entry : node->entries) {
    if (entry.leaf) {
      write_leaf(entry.leaf);
      if (++leaves % kLeavesInAStep == 0) co_yield {};
      continue;
    }
    for (Steps child = write_node(entry.child); child.step();) co_yield {};
  }
}

void TableWriter::write_leaf(const Shared<IdLeaf>& leaf) {
  const IdLeaf::Image image = leaf->image();
  if (!begin(leaf, static_cast<uint8_t>(image.form))) return;
  out_.length(image.extent);
  out_.string(image.bytes);
}

Steps TableReader::read(IdTable& table) {
  Piece top;
  largest_recalled_.reset();
  const size_t shared_before = shared_.size();
  for (Steps reading = read_node(top, 0); reading.step();) co_yield {};
  if (!top.entry.child) co_return;
  if (top.height == 1) in_.bytes().fail("a table starts with a leaf");

  IdTable stored(top.entry.child->entries.front(), top.leaf_bytes,
                 is_renumbered() ? nullptr : counts_);
  if (!is_renumbered()) {
    table = std::move(stored);
    co_return;
  }
  for (Steps renumbering = renumber(stored, table); renumbering.step();) co_yield {};
  if (table.size() != stored.size()) in_.bytes().fail("a set holds a member twice");
  if (shared_.size() != shared_before) families_.push_back({stored, table});
}

// At depth 0 the node is a stand-in, whose one entry is the root.
Steps TableReader::read_node(Piece& node, size_t depth) {
  ByteReader& bytes = in_.bytes();
  const uint64_t count = depth == 0 ? 1 : in_.length();
  if (count == 0 || count >= IdDirectory::kMaxEntries || depth > kTallestTable)
    bytes.fail("a table's node is invalid");
  for (uint64_t i = 1; i <= count; ++i) {
    const auto tag = bytes.take<uint8_t>();
    if (tag == kNoPiece && depth == 0) co_return;
    const size_t number = shared_.size();
    const bool is_shared = tag >= kIsSharedPiece;
    if (is_shared) shared_.emplace_back();
    const auto kind = static_cast<uint8_t>(is_shared ? tag - kIsSharedPiece : tag);
    Piece piece;
    if (kind < kNodePiece) {
      piece = read_leaf(static_cast<IdLeaf::Form>(kind));
    } else if (kind == kNodePiece) {
      for (Steps child = read_node(piece, depth + 1); child.step();) co_yield {};
    } else if (tag == kRecalledPiece) {
      piece = recall();
    } else {
      bytes.fail("a table has a piece of an unknown kind");
    }
    piece.family = families_.size();
    if (is_shared) shared_[number] = piece;
    if (i == 1) node.entry.child = Shared<Node>::make();
    node.entry.child.edit().entries.reserve(count);
    append(node, std::move(piece));
    if (i % kLeavesInAStep == 0) co_yield {};
  }
}

TableReader::Piece TableReader::read_leaf(IdLeaf::Form form) {
  const uint64_t extent = in_.length();
  auto leaf = Shared<IdLeaf>::make(IdLeaf::Image{form, extent, in_.string()});
  if (!leaf->is_sound()) in_.bytes().fail("a table's leaf is invalid");
  if (strings_ != nullptr && !strings_->covers(*leaf))
    in_.bytes().fail("a set has a number that no string has");
  if (strings_ != nullptr && !is_renumbered()) {
    leaf->retain_in(*counts_);
    leaf.edit().set_counts(counts_);
  }
  return {.entry = {chunk_start(leaf->first()), leaf->size(), leaf, {}},
          .last = chunk_last(leaf->last()),
          .leaf_bytes = leaf->memory_usage()};
}

TableReader::Piece TableReader::recall() {
  const uint64_t number = in_.length();
  // A piece that is still being read has no size.
  if (number >= shared_.size() || shared_[number].entry.size == 0)
    in_.bytes().fail("a table refers to a piece that has not come");
  const Piece& piece = shared_[number];
  if (piece.family < families_.size() &&
      (!largest_recalled_ || shared_[*largest_recalled_].entry.size < piece.entry.size))
    largest_recalled_ = number;
  return piece;
}

void TableReader::append(Piece& node, Piece child) {
  const bool is_first = node.entry.size == 0;
  if (!is_first && (child.entry.start <= node.last || child.height + 1 != node.height))
    in_.bytes().fail("a table's pieces are out of order");
  if (child.height > kTallestTable) in_.bytes().fail("a table is too tall");
  if (is_first) node.entry.start = child.entry.start;
  node.entry.size += child.entry.size;
  node.last = child.last;
  node.height = child.height + 1;
  node.leaf_bytes += child.leaf_bytes;
  node.entry.child.edit().entries.push_back(std::move(child.entry));
}

// New numbers fall into other leaves, so no stored piece is of use. A table that shared with an
// earlier one is made from that one instead, and so shares what their differences leave alone.
Steps TableReader::renumber(const IdTable& stored, IdTable& table) {
  IdTable base;
  if (largest_recalled_) {
    const Family& family = families_[shared_[*largest_recalled_].family];
    base = family.stored;
    table = family.renumbered;
  }
  const auto erase = [&](std::span<uint64_t> numbers) {
    for (const uint64_t number : numbers) table.erase(strings_->number_for(number));
  };
  const auto insert = [&](std::span<uint64_t> numbers) {
    for (uint64_t& number : numbers) number = strings_->number_for(number);
    table.insert_all(numbers);
  };
  // Going through a far larger base would cost more than sharing saves.
  if (base.size() > 2 * stored.size()) {
    base = {};
    table = IdTable(*counts_);
  }
  for (Steps erasing = visit_surplus(base, stored, erase); erasing.step();) co_yield {};
  for (Steps adding = visit_surplus(stored, base, insert); adding.step();) co_yield {};
}

void TableUnion::add(const IdTable& table) {
  const Shared<Node>& root = table.directory().root();
  if (root && (!root.is_shared() || seen_.insert(root.get()).second)) add(*root);
}

void TableUnion::add(const Node& node) {
  const auto is_new = [&](const auto& piece) {
    return piece && (!piece.is_shared() || seen_.insert(piece.get()).second);
  };
  for (const Entry& entry : node.entries) {
    if (is_new(entry.child)) add(*entry.child);
    if (!is_new(entry.leaf)) continue;
    const IdLeaf& leaf = *entry.leaf;
    for (const uint64_t id : leaf.is_list() ? leaf.ids() : Ids())
      bitmap_for(id)[low_of(id) / 64] |= uint64_t{1} << (id % 64);
    for (size_t chunk = 0; chunk < leaf.chunk_count(); ++chunk)
      leaf.container(chunk).add_to(bitmap_for(leaf.start_of(chunk)));
  }
}

uint64_t* TableUnion::bitmap_for(uint64_t id) {
  if (id / kChunkSize >= chunks_.size()) chunks_.resize((id / kChunkSize) + 1);
  std::vector<uint64_t>& bitmap = chunks_[id / kChunkSize];
  bitmap.resize(kBitmapWords);
  return bitmap.data();
}

IdTable TableUnion::result() const {
  IdTable all;
  for (size_t chunk = 0; chunk < chunks_.size(); ++chunk) {
    size_t size = 0;
    for (const uint64_t word : chunks_[chunk]) size += static_cast<size_t>(std::popcount(word));
    const Container ids = Container::of_bitmap(chunk * kChunkSize, chunks_[chunk].data(), size);
    if (size != 0) all.append(IdBlock(Containers(&ids, 1)));
  }
  return all;
}

}  // namespace venn::native
