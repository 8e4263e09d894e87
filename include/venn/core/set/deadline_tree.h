#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "venn/core/bytes.h"
#include "venn/core/ids/id.h"
#include "venn/core/shared.h"

namespace venn {

// Members' deadlines are Unix milliseconds from 1 to this, which is also Redis's limit.
inline constexpr int64_t kLastDeadline = (int64_t{1} << 46) - 1;
inline constexpr int64_t kForever = INT64_MAX;

// Deadlines by key, in a B-tree whose branches know the earliest and latest under them. That leads
// to whatever is due with no second index by time, and a new deadline overwrites the old in place.
// A copy takes constant time, and a write copies only the shared nodes on its path.
template <typename Key>
class DeadlineTree {
 public:
  size_t size() const { return size_; }
  int64_t earliest() const { return root_.earliest; }
  int64_t latest() const { return root_.latest; }
  // An estimate, since walking the nodes would be a stall.
  size_t memory_usage() const {
    constexpr size_t kBytesForALeaf = 128;
    const size_t entries = size_ * (sizeof(Key) + sizeof(Time));
    const size_t leaves = (size_ + kLeafSize - 1) * 3 / (2 * kLeafSize);
    return entries + (entries / 8) + (leaves * kBytesForALeaf);
  }

  // kForever if it has none.
  int64_t find(const Key& key) const {
    if (size_ == 0) return kForever;
    const Node* node = root_.node.get();
    while (!node->is_leaf()) node = node->branches[node->branch_for(key)].node.get();
    const size_t at = node->place_for(key);
    return node->holds_at(at, key) ? node->times[at].get() : kForever;
  }

  // These two return the deadline that the key had.
  int64_t assign(const Key& key, int64_t deadline) {
    if (size_ == 0) root_.node = Shared<Node>::make();
    const int64_t old = assign_under(root_, key, deadline);
    if (old == kForever) ++size_;
    if (root_.node->is_crowded()) split_root();
    return old;
  }
  int64_t erase(const Key& key) {
    if (find(key) == kForever) return kForever;
    const int64_t old = erase_under(root_, key);
    note_removed(1);
    return old;
  }

  // Removes up to `most` of the keys whose deadline is `now` or earlier.
  std::vector<Key> take_due(int64_t now, size_t most) {
    std::vector<Key> due;
    if (earliest() > now || most == 0) return due;
    take_under(root_, now, most, due);
    note_removed(due.size());
    return due;
  }

  // As CountedTree's.
  template <typename Enter>
  void visit_pieces(const Enter& enter) const {
    if (size_ != 0) enter_under(root_.node, enter, nullptr);
  }

  // Calls `use(address, keys, deadline_at)` for the first leaf that has a key from this one on.
  template <typename Use>
  void with_leaf_from(const Key& key, const Use& use) const {
    if (const Node* leaf = size_ != 0 ? leaf_from(*root_.node, key) : nullptr)
      use(leaf, std::span(leaf->keys), [&](size_t at) { return leaf->times[at].get(); });
  }

  // Frees a few leaves. False when none was left. No lookup may follow.
  bool dismantle_some() {
    if (!root_.node) return false;
    dismantle_last(root_.node);
    return true;
  }

 private:
  static constexpr size_t kLeafSize = 256;
  static constexpr size_t kFanOut = 64;

  class Time {
   public:
    explicit Time(int64_t time) {
      store(bytes_.data(), static_cast<uint32_t>(time));
      store(bytes_.data() + 4, static_cast<uint16_t>(time >> 32));
    }
    int64_t get() const {
      return int64_t{load<uint32_t>(bytes_.data())} |
             (int64_t{load<uint16_t>(bytes_.data() + 4)} << 32);
    }

   private:
    std::array<char, 6> bytes_;
  };

  struct Node;

  struct Branch {
    void include(int64_t first, int64_t last) {
      earliest = std::min(earliest, first);
      latest = std::max(latest, last);
    }
    void measure() {
      Branch found;
      for (const Time time : node->times) found.include(time.get(), time.get());
      for (const Branch& each : node->branches) found.include(each.earliest, each.latest);
      earliest = found.earliest;
      latest = found.latest;
    }

    Shared<Node> node;
    int64_t earliest = kForever;
    int64_t latest = 0;
  };

  // A leaf has a time for each key. Any other node has a branch for each, which starts at that key;
  // the first one's means nothing.
  struct Node : Shareable {
    bool is_leaf() const { return branches.empty(); }
    size_t most_keys() const { return is_leaf() ? kLeafSize : kFanOut; }
    bool is_crowded() const { return keys.size() > most_keys(); }
    size_t branch_for(const Key& key) const {
      return count_passing(keys.size() - 1, [&](size_t i) { return keys[i + 1] <= key; });
    }
    size_t place_for(const Key& key) const {
      return count_passing(keys.size(), [&](size_t i) { return keys[i] < key; });
    }
    bool holds_at(size_t at, const Key& key) const { return at < keys.size() && keys[at] == key; }

    std::vector<Key> keys;
    std::vector<Time> times;
    std::vector<Branch> branches;
  };

  // Vectors double, which would waste a third of all the memory here.
  template <typename T>
  static void insert_at(std::vector<T>& items, size_t at, T item) {
    if (items.size() == items.capacity()) items.reserve(items.size() + (items.size() / 16) + 2);
    items.insert(items.begin() + static_cast<ptrdiff_t>(at), std::move(item));
  }
  template <typename T>
  static void erase_range(std::vector<T>& items, size_t first, size_t count) {
    const auto start = items.begin() + static_cast<ptrdiff_t>(first);
    items.erase(start, start + static_cast<ptrdiff_t>(count));
    if (items.capacity() > items.size() + (items.size() / 4) + 4) items.shrink_to_fit();
  }
  template <typename T>
  static void move_tail(std::vector<T>& from, size_t first, std::vector<T>& to) {
    if (from.empty()) return;
    const size_t count = from.size() - first;
    to.reserve(to.size() + count);
    std::move(from.begin() + static_cast<ptrdiff_t>(first), from.end(), std::back_inserter(to));
    erase_range(from, first, count);
  }
  static void move_tail(Node& from, size_t first, Node& to) {
    move_tail(from.keys, first, to.keys);
    move_tail(from.times, first, to.times);
    move_tail(from.branches, first, to.branches);
  }

  static int64_t assign_under(Branch& branch, const Key& key, int64_t deadline) {
    Node& node = branch.node.edit();
    int64_t old = kForever;
    if (!node.is_leaf()) {
      const size_t index = node.branch_for(key);
      old = assign_under(node.branches[index], key, deadline);
      if (old == kForever && node.branches[index].node->is_crowded()) split(node, index);
    } else if (const size_t at = node.place_for(key); node.holds_at(at, key)) {
      old = std::exchange(node.times[at], Time(deadline)).get();
    } else {
      insert_at(node.keys, at, key);
      insert_at(node.times, at, Time(deadline));
    }
    const int64_t bound_left = deadline > old ? branch.earliest : branch.latest;
    old == bound_left ? branch.measure() : branch.include(deadline, deadline);
    return old;
  }

  static int64_t erase_under(Branch& branch, const Key& key) {
    Node& node = branch.node.edit();
    int64_t old = kForever;
    if (node.is_leaf()) {
      const size_t at = node.place_for(key);
      old = node.times[at].get();
      erase_range(node.keys, at, 1);
      erase_range(node.times, at, 1);
    } else {
      const size_t index = node.branch_for(key);
      old = erase_under(node.branches[index], key);
      merge_if_sparse(node, index);
    }
    if (old == branch.earliest || old == branch.latest) branch.measure();
    return old;
  }

  static void take_under(Branch& branch, int64_t now, size_t most, std::vector<Key>& due) {
    Node& node = branch.node.edit();
    if (node.is_leaf()) take_from_leaf(node, now, most, due);
    // Backwards, so that a merge moves only the branches that are done with.
    for (size_t index = node.branches.size(); index-- > 0 && due.size() < most;) {
      if (node.branches[index].earliest > now) continue;
      take_under(node.branches[index], now, most, due);
      merge_if_sparse(node, index);
    }
    branch.measure();
  }

  static void take_from_leaf(Node& leaf, int64_t now, size_t most, std::vector<Key>& due) {
    size_t kept = 0;
    for (size_t at = 0; at < leaf.keys.size(); ++at) {
      if (leaf.times[at].get() <= now && due.size() < most) {
        due.push_back(std::move(leaf.keys[at]));
      } else if (kept++ != at) {
        leaf.keys[kept - 1] = std::move(leaf.keys[at]);
        leaf.times[kept - 1] = leaf.times[at];
      }
    }
    erase_range(leaf.keys, kept, leaf.keys.size() - kept);
    erase_range(leaf.times, kept, leaf.times.size() - kept);
  }

  static void split(Node& parent, size_t index) {
    Branch upper{Shared<Node>::make()};
    Branch& lower = parent.branches[index];
    const size_t half = lower.node->keys.size() / 2;
    move_tail(lower.node.edit(), half, upper.node.edit());
    lower.measure();
    upper.measure();
    insert_at(parent.keys, index + 1, upper.node->keys.front());
    insert_at(parent.branches, index + 1, std::move(upper));
  }

  void split_root() {
    auto top = Shared<Node>::make();
    top.edit().keys.emplace_back();
    top.edit().branches.push_back(root_);
    root_.node = std::move(top);
    split(root_.node.edit(), 0);
  }

  static void merge_if_sparse(Node& parent, size_t index) {
    Branch& lower = parent.branches[index];
    size_t dropped = index;
    if (const size_t size = lower.node->keys.size(); size != 0) {
      if (++dropped == parent.branches.size()) return;
      Branch& upper = parent.branches[dropped];
      if (size + upper.node->keys.size() > lower.node->most_keys() / 2) return;
      Node& joined = upper.node.edit();
      if (!joined.is_leaf()) joined.keys.front() = parent.keys[dropped];
      move_tail(joined, 0, lower.node.edit());
      lower.include(upper.earliest, upper.latest);
    }
    erase_range(parent.keys, dropped, 1);
    erase_range(parent.branches, dropped, 1);
  }

  void note_removed(size_t count) {
    size_ -= count;
    if (size_ == 0) root_ = {};
    while (size_ != 0 && root_.node->branches.size() == 1) root_ = Branch(root_.node->branches[0]);
  }

  template <typename Enter>
  static void enter_under(const Shared<Node>& node, const Enter& enter, const void* parent) {
    const void* const shared = parent != nullptr || node.is_shared() ? node.get() : nullptr;
    if (shared != nullptr && !enter(shared, parent)) return;
    for (const Branch& each : node->branches) enter_under(each.node, enter, shared);
  }

  static const Node* leaf_from(const Node& node, const Key& key) {
    if (node.is_leaf()) return node.keys.back() >= key ? &node : nullptr;
    for (size_t index = node.branch_for(key); index < node.branches.size(); ++index) {
      if (const Node* leaf = leaf_from(*node.branches[index].node, key)) return leaf;
    }
    return nullptr;
  }

  static void dismantle_last(Shared<Node>& node) {
    if (node.is_shared() || node->is_leaf() || node->branches.front().node->is_leaf()) {
      node.reset();
      return;
    }
    std::vector<Branch>& branches = node.edit().branches;
    dismantle_last(branches.back().node);
    if (!branches.back().node) branches.pop_back();
    if (branches.empty()) node.reset();
  }

  Branch root_;
  size_t size_ = 0;
};

}  // namespace venn
