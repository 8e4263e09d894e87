#include "venn/db/prefetch.h"

#include <array>

namespace venn {
namespace {

struct MemberLookup {
  void prefetch_last() const {
    table->prefetch_number(probe, may_insert);
    if (value->is_set()) return;
    if (probe.is_id) prefetch_cell(*value, {probe.hashed.hash, IdKind::kInteger});
    if (const auto number = probe.likely_number) prefetch_cell(*value, {*number, IdKind::kString});
  }

  const Value* value;
  const Hashtable* table;
  Hashtable::Probe probe;
  bool may_insert;
};

}  // namespace

void prefetch_lookups(const Database& database, std::span<const Lookup> lookups) {
  const KeyTable& keys = database.keys();
  // Pipelines often stay on one key for a while.
  const auto is_new_key = [&](size_t i) {
    return i == 0 || !same_bytes(lookups[i].key, lookups[i - 1].key);
  };

  std::array<uint64_t, kMaxPrefetched> hashes;
  std::array<bool, kMaxPrefetched> is_new;
  for (size_t i = 0; i < lookups.size(); ++i) {
    is_new[i] = is_new_key(i);
    if (!is_new[i]) continue;
    hashes[i] = keys.hashed(lookups[i].key).hash;
    keys.prefetch_index(hashes[i]);
  }
  for (size_t i = 0; i < lookups.size(); ++i) {
    if (is_new[i]) keys.prefetch_value(hashes[i]);
  }

  std::array<MemberLookup, kMaxPrefetched> members;
  size_t count = 0;
  const Value* value = nullptr;
  for (size_t i = 0; i < lookups.size(); ++i) {
    if (is_new[i]) value = keys.find({hashes[i], lookups[i].key});
    if (lookups[i].member == nullptr || !SetView(value).has(Encoding::kHashtable)) continue;
    MemberLookup& next = members[count++];
    next.value = value;
    next.table = &value->table();
    next.probe = next.table->probe(*lookups[i].member);
    next.may_insert = lookups[i].may_insert;
  }
  const auto found = std::span(members).first(count);
  // A prefetch that misses the TLB holds up what follows it, so those two have loops to themselves,
  // short enough for several to be under way.
  for (const MemberLookup& each : found) each.table->prefetch_part(each.probe);
  for (MemberLookup& each : found) {
    // A column says by itself whether it has an integer.
    if (each.value->is_set() || !each.probe.is_id) each.table->prefetch_index(each.probe);
  }
  for (const MemberLookup& each : found) each.table->prefetch_record(each.probe);
  for (const MemberLookup& each : found) each.prefetch_last();
}

}  // namespace venn
