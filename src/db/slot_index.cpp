#include "venn/db/slot_index.h"

namespace venn {
namespace {

Decimal as_member(uint64_t hash) { return Decimal(static_cast<int64_t>(hash)); }

}  // namespace

std::vector<std::string_view> SlotIndex::list(
    HashSlot slot, size_t most, const KeyTable& keys,
    const std::function<bool(std::string_view)>& is_wanted) const {
  std::vector<std::string_view> found;
  const auto collect = [&](const Value& value) {
    const std::string_view key = value.label();
    if (found.size() < most && slot_of(key) == slot && is_wanted(key)) found.push_back(key);
  };
  const SetView hashes(slots_[slot].hashes.get());
  for (uint64_t cursor = 0; found.size() < most;) {
    cursor = hashes.scan(cursor, most - found.size(), [&](Member hash) {
      if (found.size() < most) keys.for_each_with(hash.identity(), 64, collect);
    });
    if (cursor == 0) break;
  }
  return found;
}

void SlotIndex::add(const Hashed& key) {
  Entry& entry = slots_[slot_of(key.text)];
  if (entry.count++ == 0) entry.hashes = Set::make_empty("");
  Set(entry.hashes, sets_).add(as_member(key.hash).text());
}

void SlotIndex::remove(const Hashed& key, const KeyTable& keys) {
  const HashSlot slot = slot_of(key.text);
  Entry& entry = slots_[slot];
  if (--entry.count == 0) {
    entry.hashes.reset();
    return;
  }
  bool is_shared = false;
  keys.for_each_with(key.hash, 64,
                     [&](const Value& other) { is_shared |= slot_of(other.label()) == slot; });
  if (!is_shared) Set(entry.hashes, sets_).remove(as_member(key.hash).text());
}

void SlotIndex::clear(Reclaimer& reclaimer) {
  for (Entry& entry : slots_) {
    if (std::exchange(entry.count, 0) != 0) reclaimer.discard(std::move(entry.hashes));
  }
}

}  // namespace venn
