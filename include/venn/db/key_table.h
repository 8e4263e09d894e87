#pragma once

#include <string_view>
#include <utility>

#include "venn/db/key_segment.h"

namespace venn {

// Values by their labels, with a set's guarantees: a cursor that survives resizing, a uniform
// pick, and no resize that touches more than one segment.
class KeyTable {
 public:
  // Owns a value that is being edited, and puts it back wherever it has moved to.
  // The table must not be used meanwhile.
  class Loan {
   public:
    explicit Loan(uint64_t& slot) : value(KeySegment::value_of(slot)), slot_(slot) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { slot_ = KeySegment::make_slot(KeySegment::Index::tag_of(slot_), value.release()); }

    Value::Ptr& get() { return value; }

    Value::Ptr value;

   private:
    uint64_t& slot_;
  };

  // Where a key is, or null. It lasts until the table next changes.
  using Slot = uint64_t*;

  struct Place {
    uint64_t hash = 0;
    Slot slot = nullptr;
  };

  explicit KeyTable(const Hasher& hasher) : directory_(hasher) {}
  KeyTable(KeyTable&& other) noexcept : KeyTable(other.directory_.hasher()) { swap(other); }
  KeyTable& operator=(KeyTable&&) = delete;
  ~KeyTable();

  void swap(KeyTable& other) noexcept {
    std::swap(directory_, other.directory_);
    std::swap(recent_, other.recent_);
  }
  void reserve(size_t count) { directory_.reserve(count); }
  size_t size() const { return directory_.size(); }
  Hashed hashed(std::string_view key) const { return {directory_.hasher()(key), key}; }
  static Value* value_at(const uint64_t* slot) {
    return slot == nullptr ? nullptr : KeySegment::value_of(*slot);
  }

  Slot slot(const Hashed& key) {
    if (size() == 0) return nullptr;
    // A key table is never copied, so its segments are its own.
    auto& segment = const_cast<KeySegment&>(directory_.segment(key.hash));
    uint64_t& found = segment.index()[segment.find(key)];
    return KeySegment::Index::has_tag(found, segment.tag(key.hash)) ? &found : nullptr;
  }
  // Commands come in runs on one key, and comparing with the last is quicker than hashing.
  Place locate(std::string_view key) {
    if (recent_.slot == nullptr || !same_bytes(value_at(recent_.slot)->label(), key)) {
      const Hashed wanted = hashed(key);
      recent_ = {wanted.hash, slot(wanted)};
    }
    return recent_;
  }
  const Value* find(const Hashed& key) const {
    return value_at(const_cast<KeyTable*>(this)->slot(key));
  }

  // Visits the keys whose hashes begin with the same `bits` as this one. Those are at least 28.
  template <typename Visit>
  void for_each_with(uint64_t hash, unsigned bits, Visit&& visit) const {
    if (size() == 0) return;
    const uint64_t rest = UINT64_MAX >> (bits - 1) >> 1;
    const KeySegment& segment = directory_.segment(hash);
    const KeySegment::Index& index = segment.index();
    for (size_t each = segment.tag(hash & ~rest); each <= segment.tag(hash | rest); ++each) {
      const auto tag = static_cast<uint16_t>(each);
      for (size_t at = index.lower_bound(tag); KeySegment::Index::has_tag(index[at], tag); ++at) {
        const Value& value = *KeySegment::value_of(index[at]);
        if ((hashed(value.label()).hash ^ hash) <= rest) visit(value);
      }
    }
  }

  // The value's label must be absent, and `hash` must be its hash.
  void insert(uint64_t hash, Value::Ptr value);
  // Null if the key is absent.
  Value::Ptr take(const Hashed& key);
  // The table must not be empty.
  const Value& pick(Random& random) const {
    return *KeySegment::value_of(directory_.pick_segment(random).index().pick(random));
  }

  // The two cache misses of a lookup, to be requested in this order some time before it.
  void prefetch_index(uint64_t hash) const;
  void prefetch_value(uint64_t hash) const;

  // The cursor from which a scan comes to this hash.
  static uint64_t cursor_at(uint64_t hash) {
    return hash >> (64 - HashDirectory<KeySegment>::kCursorBits);
  }

  template <typename Visit>
  uint64_t scan(uint64_t cursor, size_t count, Visit&& visit) const {
    return directory_.scan(cursor, count, [&](const KeySegment&, uint64_t slot) {
      visit(std::as_const(*KeySegment::value_of(slot)));
    });
  }

  // Hands over one segment's values. False when none was left. No lookup may follow.
  template <typename Receive>
  bool dismantle_some(Receive&& receive) {
    recent_ = {};
    const auto segment = directory_.pop_segment();
    if (!segment) return false;
    segment->index().for_each(0, segment->index().end(), [&](uint64_t slot) {
      receive(Value::Ptr(KeySegment::value_of(slot)));
    });
    return true;
  }

 private:
  HashDirectory<KeySegment> directory_;
  Place recent_;
};

}  // namespace venn
