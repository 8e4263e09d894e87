#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "venn/core/ids/container.h"

namespace venn {

// A view of some ids in ascending order: a list, or containers.
class IdBlock {
 public:
  IdBlock() = default;
  // `home` is the leaf that holds just these ids, if there is one.
  explicit IdBlock(Ids ids, const Shared<IdLeaf>* home = nullptr)
      : items_(ids.data()), size_(ids.size()), home_(home) {}
  explicit IdBlock(Containers containers)
      : items_(containers.data()), container_count_(containers.size()) {
    for (const Container& container : containers) size_ += container.size;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool is_list() const { return container_count_ == 0; }
  Ids ids() const { return {static_cast<const uint64_t*>(items_), size_}; }
  const Shared<IdLeaf>* home() const { return home_; }
  Containers containers() const {
    return {static_cast<const Container*>(items_), container_count_};
  }
  Containers as_containers(Arena& arena) const {
    return is_list() ? to_containers(ids(), arena) : containers();
  }

  // These two need an id.
  uint64_t front() const {
    return is_list() ? ids().front() : containers().front().start + containers().front().at(0);
  }
  uint64_t back() const {
    if (is_list()) return ids().back();
    const Container& last = containers().back();
    return last.start + last.at(last.size - 1);
  }

  // Visits ids from `first` on, until `visit` returns false.
  template <typename Visit>
  bool visit_from(uint64_t first, Visit&& visit) const {
    if (is_list())
      return std::ranges::all_of(ids().subspan(count_below(ids(), first)), std::ref(visit));
    return std::ranges::all_of(
        containers(), [&](const Container& each) { return each.visit_from(first, visit); });
  }

 private:
  const void* items_ = nullptr;
  size_t size_ = 0;
  size_t container_count_ = 0;
  const Shared<IdLeaf>* home_ = nullptr;
};

// Calls `visit` with lists of up to `most` ids in all, of a block or a table, from `first` on.
// Returns the one that would have come next.
template <typename Source, typename Visit>
std::optional<uint64_t> read_in_batches(const Source& all, uint64_t first, size_t most,
                                        Visit&& visit) {
  std::array<uint64_t, 256> batch;
  std::optional<uint64_t> next = first;
  while (next && most > 0) {
    const size_t room = std::min(most, batch.size());
    size_t count = 0;
    const uint64_t from = *next;
    next.reset();
    all.visit_from(from, [&](uint64_t id) {
      if (count == room) {
        next = id;
        return false;
      }
      batch[count++] = id;
      return true;
    });
    visit(Ids(batch.data(), count));
    most -= count;
  }
  return next;
}

}  // namespace venn
