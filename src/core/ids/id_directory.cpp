#include "venn/core/ids/id_directory.h"

#include <algorithm>
#include <iterator>

namespace venn {

size_t IdDirectory::memory_usage(const Node& node) {
  size_t bytes = sizeof(Node) + (node.entries.capacity() * sizeof(Entry));
  if (node.entries.front().leaf) return bytes;
  for (const Entry& entry : node.entries) bytes += memory_usage(*entry.child);
  return bytes;
}

IdDirectory::Ranked IdDirectory::leaf_at(size_t rank) const {
  for (const Entry* entry = root_->entries.data();; entry = entry->child->entries.data()) {
    for (; entry->size <= rank; ++entry) rank -= entry->size;
    if (entry->leaf) return {*entry->leaf, rank};
  }
}

Shared<IdLeaf>& IdDirectory::edit(const Place& place, ptrdiff_t growth) {
  Shared<Node>* node = &root_;
  for (const uint8_t* step = place.path.data();; ++step) {
    Entry& entry = node->edit().entries[*step];
    entry.size += static_cast<size_t>(growth);
    if (entry.leaf) return entry.leaf;
    node = &entry.child;
  }
}

IdDirectory::Entry IdDirectory::entry_for(Shared<Node> child) {
  size_t size = 0;
  for (const Entry& entry : child->entries) size += entry.size;
  const uint64_t start = child->entries.front().start;
  return {start, size, {}, std::move(child)};
}

// Returns the entry of the upper half.
IdDirectory::Entry IdDirectory::split(Entry& full) {
  std::vector<Entry>& lower = full.child.edit().entries;
  const auto middle = lower.begin() + (kMaxEntries / 2);
  auto node = Shared<Node>::make();
  node.edit().entries.assign(std::make_move_iterator(middle), std::make_move_iterator(lower.end()));
  lower.erase(middle, lower.end());
  Entry upper = entry_for(std::move(node));
  full.size -= upper.size;
  return upper;
}

void IdDirectory::insert(uint64_t start, Shared<IdLeaf> leaf) {
  Entry added{start, leaf->size(), std::move(leaf), {}};
  if (empty()) {
    root_ = Shared<Node>::make();
    root_.edit().entries.push_back(std::move(added));
    return;
  }
  insert_under(root_.edit(), std::move(added));
  if (root_->entries.size() < kMaxEntries) return;
  Entry lower = entry_for(std::exchange(root_, Shared<Node>::make()));
  Entry upper = split(lower);
  root_.edit().entries.push_back(std::move(lower));
  root_.edit().entries.push_back(std::move(upper));
}

void IdDirectory::insert_under(Node& node, Entry added) {
  const auto home = node.entries.begin() + static_cast<ptrdiff_t>(node.index_of(added.start));
  if (home->leaf) {
    node.entries.insert(home + 1, std::move(added));
    return;
  }
  home->size += added.size;
  insert_under(home->child.edit(), std::move(added));
  if (home->child->entries.size() == kMaxEntries) node.entries.insert(home + 1, split(*home));
}

void IdDirectory::remove(uint64_t id) {
  remove_under(root_.edit(), id);
  while (root_->entries.size() == 1 && root_->entries.front().child)
    root_ = root_->entries.front().child;
  if (root_->entries.empty()) root_.reset();
}

// Returns how many ids went.
size_t IdDirectory::remove_under(Node& node, uint64_t id) {
  const size_t index = node.index_of(id);
  Entry& home = node.entries[index];
  const size_t removed = home.leaf ? home.size : remove_under(home.child.edit(), id);
  if (home.leaf || home.child->entries.empty()) {
    node.entries.erase(node.entries.begin() + static_cast<ptrdiff_t>(index));
    return removed;
  }
  home.size -= removed;
  home.start = home.child->entries.front().start;
  merge_if_sparse(node, index);
  if (index > 0) merge_if_sparse(node, index - 1);
  return removed;
}

// Merges a child with the next.
void IdDirectory::merge_if_sparse(Node& parent, size_t index) {
  if (index + 1 == parent.entries.size()) return;
  const auto lower = parent.entries.begin() + static_cast<ptrdiff_t>(index);
  const auto upper = lower + 1;
  if (lower->child->entries.size() + upper->child->entries.size() > kMaxEntries / 2) return;
  std::ranges::copy(upper->child->entries, std::back_inserter(lower->child.edit().entries));
  lower->size += upper->size;
  parent.entries.erase(upper);
}

bool IdDirectory::dismantle_some() {
  if (empty()) return false;
  dismantle_last(root_);
  return true;
}

// Lets go of a few leaves, or of a node that a copy still holds. A counted leaf takes some
// microseconds to free.
void IdDirectory::dismantle_last(Shared<Node>& node) {
  constexpr size_t kCountedLeavesInAStep = 4;
  if (!node.is_shared()) {
    std::vector<Entry>& entries = node.edit().entries;
    if (entries.back().child) {
      dismantle_last(entries.back().child);
      if (!entries.back().child) entries.pop_back();
    } else {
      const size_t most = entries.back().leaf->is_counted() ? kCountedLeavesInAStep : kMaxEntries;
      entries.resize(entries.size() - std::min(entries.size(), most));
    }
    if (!entries.empty()) return;
  }
  node.reset();
}

}  // namespace venn
