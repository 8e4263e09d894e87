#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "venn/core/ids/id_leaf.h"
#include "venn/core/shared.h"

namespace venn {

// Divides all ids into ranges, each with a leaf. It is a B-tree that counts the ids under each
// entry. Copies share its nodes and leaves, and a write copies only the shared ones on its path.
class IdDirectory {
 public:
  // A node has fewer entries than this, all of one height.
  static constexpr size_t kMaxEntries = 64;

  struct Node;

  // It has a leaf or a child. The start of the directory's first entry means nothing.
  struct Entry {
    uint64_t start;
    size_t size;
    Shared<IdLeaf> leaf;
    Shared<Node> child;
  };

  struct Node : Shareable {
    size_t index_of(uint64_t id) const {
      return count_passing(entries.size() - 1,
                           [&](size_t i) { return entries[i + 1].start <= id; });
    }

    std::vector<Entry> entries;
  };

  // Lasts until the directory changes.
  struct Place {
    const Shared<IdLeaf>* leaf = nullptr;
    uint64_t first = 0;
    uint64_t last = UINT64_MAX;
    std::array<uint8_t, 16> path{};
  };

  struct Ranked {
    const IdLeaf& leaf;
    size_t rank;
  };

  IdDirectory() = default;
  explicit IdDirectory(Shared<Node> root) : root_(std::move(root)) {}

  // For those who store it, and build it again.
  const Shared<Node>& root() const { return root_; }
  static Entry entry_for(Shared<Node> child);

  bool empty() const { return !root_; }
  // Of the nodes alone.
  size_t memory_usage() const { return empty() ? 0 : memory_usage(*root_); }

  // The directory must not be empty.
  Place find(uint64_t id) const {
    Place place;
    const Node* node = root_.get();
    for (uint8_t& step : place.path) {
      const size_t index = node->index_of(id);
      const Entry& entry = node->entries[index];
      step = static_cast<uint8_t>(index);
      if (index > 0) place.first = entry.start;
      if (index + 1 < node->entries.size()) place.last = node->entries[index + 1].start - 1;
      place.leaf = &entry.leaf;
      if (entry.leaf) break;
      node = entry.child.get();
    }
    return place;
  }

  // The same for a lookup, which needs only the leaf.
  const IdLeaf& leaf_for(uint64_t id) const {
    const Entry* entry = &root_->entries[root_->index_of(id)];
    while (!entry->leaf) entry = &entry->child->entries[entry->child->index_of(id)];
    return *entry->leaf;
  }

  // A leaf's entry and those after it in its node, and where the last of their ranges ends.
  struct Neighbours {
    std::span<const Entry> entries;
    uint64_t last = UINT64_MAX;
  };
  Neighbours leaves_from(uint64_t id) const {
    Neighbours found;
    for (const Node* node = root_.get();; node = found.entries.front().child.get()) {
      found.entries = std::span(node->entries).subspan(node->index_of(id));
      if (found.entries.front().leaf) return found;
      if (found.entries.size() > 1) found.last = found.entries[1].start - 1;
    }
  }

  Ranked leaf_at(size_t rank) const;

  // The place's leaf, for a change that will add `growth` ids to it.
  Shared<IdLeaf>& edit(const Place& place, ptrdiff_t growth);
  // The leaf takes the ids from `start` on out of the range that has them, which must begin lower.
  void insert(uint64_t start, Shared<IdLeaf> leaf);
  // The range with this id joins the one before it. The first joins the second.
  void remove(uint64_t id);

  // Frees a few leaves. False when none was left. No lookup may follow.
  bool dismantle_some();

 private:
  static size_t memory_usage(const Node& node);
  static Entry split(Entry& full);
  static void insert_under(Node& node, Entry added);
  static size_t remove_under(Node& node, uint64_t id);
  static void merge_if_sparse(Node& parent, size_t index);
  static void dismantle_last(Shared<Node>& node);

  Shared<Node> root_;
};

}  // namespace venn
