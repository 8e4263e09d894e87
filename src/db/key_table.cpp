#include "venn/db/key_table.h"

namespace venn {

KeyTable::~KeyTable() {
  while (dismantle_some([](Value::Ptr) {})) {
  }
}

void KeyTable::insert(uint64_t hash, Value::Ptr value) {
  recent_ = {};
  directory_.insert(hash, [&](KeySegment& segment) {
    const uint16_t tag = segment.tag(hash);
    segment.index().insert(segment.index().lower_bound(tag),
                           KeySegment::make_slot(tag, value.release()));
  });
}

Value::Ptr KeyTable::take(const Hashed& key) {
  const uint64_t* found = slot(key);
  if (found == nullptr) return nullptr;
  recent_ = {};
  Value::Ptr value(value_at(found));
  directory_.erase(key.hash, [&](KeySegment& segment) {
    segment.index().erase(static_cast<size_t>(found - segment.index().data()));
  });
  return value;
}

void KeyTable::prefetch_index(uint64_t hash) const {
  if (size() == 0) return;
  const KeySegment& segment = directory_.segment(hash);
  segment.index().prefetch(segment.tag(hash));
}

void KeyTable::prefetch_value(uint64_t hash) const {
  if (size() == 0) return;
  const KeySegment& segment = directory_.segment(hash);
  const uint64_t slot = segment.index()[segment.index().lower_bound(segment.tag(hash))];
  if (!KeySegment::Index::has_tag(slot, segment.tag(hash))) return;
  const auto* value = reinterpret_cast<const char*>(KeySegment::value_of(slot));
  prefetch(value);
  prefetch(value + kCacheLine - 1);
}

}  // namespace venn
