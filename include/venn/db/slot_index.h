#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "venn/core/set/set.h"
#include "venn/core/slots.h"
#include "venn/db/key_table.h"
#include "venn/db/reclaimer.h"

namespace venn {

// Which keys each of Cluster's slots has. It keeps a set of their hashes, which lead back to them
// in the key table, so a key costs it about eight bytes whatever its length.
class SlotIndex {
 public:
  explicit SlotIndex(Dictionary& dictionary)
      : sets_{dictionary.hasher(), kLimits, dictionary}, slots_(kHashSlots) {}

  size_t count(HashSlot slot) const { return slots_[slot].count; }
  // The views last until those keys next change.
  std::vector<std::string_view> list(HashSlot slot, size_t most, const KeyTable& keys,
                                     const std::function<bool(std::string_view)>& is_wanted) const;

  void add(const Hashed& key);
  // The key must have left the table.
  void remove(const Hashed& key, const KeyTable& keys);
  void clear(Reclaimer& reclaimer);

 private:
  struct Entry {
    Value::Ptr hashes;
    size_t count = 0;  // two keys may share a hash
  };

  static constexpr SetLimits kLimits{};

  SetContext sets_;
  std::vector<Entry> slots_;
};

}  // namespace venn
