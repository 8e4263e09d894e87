#pragma once

#include <span>
#include <vector>

#include "venn/core/hashing/hash_directory.h"
#include "venn/core/hashing/tag_index.h"
#include "venn/core/set/value.h"

namespace venn {

// The keys of one hash range. A slot is a tag above a value's address, which 48 bits hold on
// x86-64 and AArch64. The values belong to the KeyTable.
class KeySegment : public Shareable {
 public:
  using Index = TagIndex<uint64_t>;

  struct Item {
    uint64_t hash;
    Value* value;
  };

  KeySegment(unsigned depth, std::span<const Item> items) : depth_(depth) {
    index_.assign(items.size(), [&, next = items.begin()]() mutable {
      const Item& item = *next++;
      return make_slot(tag(item.hash), item.value);
    });
  }

  static uint64_t make_slot(uint16_t tag, Value* value) {
    return Index::make_slot(tag, std::bit_cast<uint64_t>(value));
  }
  static Value* value_of(uint64_t slot) { return std::bit_cast<Value*>(Index::payload_of(slot)); }

  unsigned depth() const { return depth_; }
  const Index& index() const { return index_; }
  Index& index() { return index_; }
  size_t load() const { return index_.size(); }
  bool is_crowded() const { return index_.size() > kSegmentLoad; }
  size_t size() const { return index_.size(); }
  size_t memory_usage() const { return index_.memory_usage(); }
  uint16_t tag(uint64_t hash) const { return tag_at(hash, depth_); }

  // The key's position, or the first one past the slots that have its tag.
  size_t find(const Hashed& key) const {
    const uint16_t wanted = tag(key.hash);
    size_t position = index_.lower_bound(wanted);
    while (Index::has_tag(index_[position], wanted) &&
           !same_bytes(value_of(index_[position])->label(), key.text))
      ++position;
    return position;
  }

  void prefetch_items(size_t first, size_t last) const {
    index_.for_each(first, last, [](uint64_t slot) { prefetch(value_of(slot)); });
  }

  // Keys that share a tag are stored in any order, so they are put in order here.
  void gather(const Hasher& hasher, std::vector<Item>& items) const {
    const size_t start = items.size();
    index_.for_each(0, index_.end(), [&](uint64_t slot) {
      prefetch(value_of(slot));
      items.push_back({0, value_of(slot)});
    });
    for (size_t i = start; i < items.size(); ++i) {
      items[i].hash = hasher(items[i].value->label());
      for (size_t j = i; j > start && items[j].hash < items[j - 1].hash; --j)
        std::swap(items[j], items[j - 1]);
    }
  }

 private:
  unsigned depth_;
  Index index_;
};

}  // namespace venn
