#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "venn/core/ids/id.h"
#include "venn/core/shared.h"

namespace venn {

// A B-tree of leaves, whose branches know how many entries lie under them, and the first one's key.
// A copy takes constant time, and a write copies only the shared pieces on its path.
//
// A search is by a test, `passes(key)`, that no key passes once one has failed. It leads to the
// last leaf whose first key passes, or else to the first leaf.
template <typename Leaf>
class CountedTree {
  struct Branch;

 public:
  using Key = typename Leaf::Key;

  // Lasts until the tree changes.
  struct Place {
    const Leaf& leaf;
    size_t before;  // how many entries earlier leaves have
  };

  // A leaf, and those after it under the same node. It lasts until the tree changes.
  class Neighbours {
   public:
    Neighbours() = default;
    explicit Neighbours(std::span<const Branch> branches) : branches_(branches) {}

    size_t size() const { return branches_.size(); }
    const Leaf& leaf() const { return *branches_.front().leaf; }
    const Key& first_key(size_t index) const { return branches_[index].first; }
    Neighbours rest() const { return Neighbours(branches_.subspan(1)); }

   private:
    std::span<const Branch> branches_;
  };

  size_t size() const { return root_.size; }

  // From a sample of the leaves, since walking them all would be a stall.
  size_t memory_usage() const {
    const size_t samples = std::min<size_t>(size(), 32);
    size_t bytes = 0;
    for (size_t i = 0; i < samples; ++i) {
      const Leaf& leaf = leaf_at(size() * i / samples).leaf;
      bytes += (leaf.memory_usage() + sizeof(Branch)) * size() / leaf.size();
    }
    return samples == 0 ? 0 : bytes / samples;
  }

  // For these four the tree must not be empty.
  template <typename Passes>
  const Leaf& leaf_for(const Passes& passes) const {
    const Branch* branch = &root_;
    while (branch->node) branch = &branch->node->branches[branch->node->index_for(passes)];
    return *branch->leaf;
  }
  template <typename Passes>
  Neighbours leaves_from(const Passes& passes) const {
    std::span<const Branch> branches(&root_, 1);
    while (const Node* node = branches.front().node.get())
      branches = std::span(node->branches).subspan(node->index_for(passes));
    return Neighbours(branches);
  }
  template <typename Passes>
  Place find(const Passes& passes) const {
    const Branch* branch = &root_;
    size_t before = 0;
    while (branch->node) {
      const size_t index = branch->node->index_for(passes);
      for (size_t i = 0; i < index; ++i) before += branch->node->branches[i].size;
      branch = &branch->node->branches[index];
    }
    return {*branch->leaf, before};
  }
  Place leaf_at(size_t rank) const {
    const Branch* branch = &root_;
    size_t within = rank;
    while (branch->node) branch = &branch->node->branches[branch->node->index_at(within)];
    return {*branch->leaf, rank - within};
  }

  // Calls `change` on the leaf that a search leads to. It may add one entry, or remove any.
  template <typename Passes, typename Change>
  void edit(const Passes& passes, const Change& change) {
    if (size() == 0) root_.leaf = Shared<Leaf>::make();
    edit_under(root_, [&](const Node& node) { return node.index_for(passes); }, change);
    mend_root();
  }
  // The same for the leaf with this rank. `change` is also given the index in it.
  template <typename Change>
  void edit_at(size_t rank, const Change& change) {
    edit_under(
        root_, [&](const Node& node) { return node.index_at(rank); },
        [&](Leaf& leaf) { change(leaf, rank); });
    mend_root();
  }

  // Calls `enter(piece, parent)` with the address of each piece that a copy can reach, unless it
  // returned false for the parent. That is null where no copy can reach it.
  template <typename Enter>
  void visit_pieces(const Enter& enter) const {
    if (size() != 0) enter_under(root_, enter, nullptr);
  }

  // Frees a few leaves. False when none was left. No lookup may follow.
  bool dismantle_some() {
    constexpr int kLeavesInAStep = 8;
    if (root_.is_gone()) return false;
    for (int i = 0; i < kLeavesInAStep && !root_.is_gone(); ++i) dismantle_last(root_);
    return true;
  }

 private:
  static constexpr size_t kFanOut = 64;

  struct Node;

  // It has a leaf or a node.
  struct Branch {
    bool is_gone() const { return !leaf && !node; }
    size_t width() const { return leaf ? leaf->size() : node->branches.size(); }
    size_t most_width() const { return leaf ? Leaf::kMostEntries : kFanOut; }
    void measure() {
      size = leaf ? leaf->size() : 0;
      if (node) {
        for (const Branch& each : node->branches) size += each.size;
      }
      if (size != 0) first = leaf ? leaf->first() : node->branches[0].first;
    }

    Key first{};
    size_t size = 0;
    Shared<Leaf> leaf;
    Shared<Node> node;
  };

  struct Node : Shareable {
    template <typename Passes>
    size_t index_for(const Passes& passes) const {
      return count_passing(branches.size() - 1,
                           [&](size_t i) { return passes(branches[i + 1].first); });
    }
    // Leaves in `rank` the rank within that branch.
    size_t index_at(size_t& rank) const {
      size_t index = 0;
      for (; rank >= branches[index].size; ++index) rank -= branches[index].size;
      return index;
    }
    auto at(size_t index) { return branches.begin() + static_cast<ptrdiff_t>(index); }

    std::vector<Branch> branches;
  };

  template <typename Choose, typename Change>
  static void edit_under(Branch& branch, const Choose& choose, const Change& change) {
    if (branch.leaf) {
      change(branch.leaf.edit());
      branch.measure();
      return;
    }
    Node& node = branch.node.edit();
    const size_t index = choose(node);
    Branch& child = node.branches[index];
    const size_t before = child.size;
    edit_under(child, choose, change);
    branch.size += child.size - before;
    child.size < before ? merge_if_sparse(node, index) : split_if_crowded(node, index);
    if (branch.size != 0) branch.first = node.branches[0].first;
  }

  static void split_if_crowded(Node& parent, size_t index) {
    Branch& lower = parent.branches[index];
    if (lower.width() <= lower.most_width()) return;
    Branch upper;
    const size_t half = lower.width() / 2;
    if (lower.leaf) {
      upper.leaf = Shared<Leaf>::make();
      lower.leaf.edit().move_tail(half, upper.leaf.edit());
    } else {
      upper.node = Shared<Node>::make();
      move_tail(lower.node.edit(), half, upper.node.edit());
    }
    lower.measure();
    upper.measure();
    parent.branches.insert(parent.at(index + 1), std::move(upper));
  }

  static void merge_if_sparse(Node& parent, size_t index) {
    if (parent.branches[index].size == 0) {
      parent.branches.erase(parent.at(index));
      return;
    }
    const size_t enough = parent.branches[index].most_width() / 2;
    if (parent.branches[index].width() > enough / 2 || parent.branches.size() == 1) return;
    index -= index == 0 ? 0U : 1U;
    Branch& lower = parent.branches[index];
    Branch& upper = parent.branches[index + 1];
    if (lower.width() + upper.width() > enough + (enough / 2)) return;
    lower.leaf ? upper.leaf.edit().move_tail(0, lower.leaf.edit())
               : move_tail(upper.node.edit(), 0, lower.node.edit());
    lower.measure();
    parent.branches.erase(parent.at(index + 1));
  }

  static void move_tail(Node& from, size_t first, Node& to) {
    to.branches.insert(to.branches.end(), std::move_iterator(from.at(first)),
                       std::move_iterator(from.branches.end()));
    from.branches.resize(first);
  }

  void deepen() {
    auto top = Shared<Node>::make();
    top.edit().branches.push_back(std::exchange(root_, {}));
    root_.node = std::move(top);
    root_.measure();
  }

  void mend_root() {
    if (size() == 0) {
      root_ = {};
    } else if (root_.width() > root_.most_width()) {
      deepen();
      split_if_crowded(root_.node.edit(), 0);
    }
    while (root_.node && root_.width() == 1) root_ = Branch(root_.node->branches[0]);
  }

  template <typename Enter>
  static void enter_under(const Branch& branch, const Enter& enter, const void* parent) {
    if (branch.leaf) {
      if (parent != nullptr || branch.leaf.is_shared()) enter(branch.leaf.get(), parent);
      return;
    }
    const void* const shared =
        parent != nullptr || branch.node.is_shared() ? branch.node.get() : nullptr;
    if (shared != nullptr && !enter(shared, parent)) return;
    for (const Branch& each : branch.node->branches) enter_under(each, enter, shared);
  }

  static void dismantle_last(Branch& branch) {
    if (branch.node && !branch.node.is_shared()) {
      std::vector<Branch>& branches = branch.node.edit().branches;
      dismantle_last(branches.back());
      if (branches.back().is_gone()) branches.pop_back();
      if (!branches.empty()) return;
    }
    branch.leaf.reset();
    branch.node.reset();
  }

  Branch root_;
};

}  // namespace venn
