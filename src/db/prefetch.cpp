#include "venn/db/prefetch.h"

#include <array>

namespace venn {
namespace {

struct MemberLookup {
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
    next.table->prefetch_part(next.probe);
  }
  const auto found = std::span(members).first(count);
  for (MemberLookup& each : found) {
    // A column says by itself whether it has an integer.
    if (each.value->is_set() || !each.probe.is_id) each.table->prefetch_index(each.probe);
  }
  for (const MemberLookup& each : found) {
    each.table->prefetch_record(each.probe, each.may_insert);
    if (each.value->is_set()) continue;
    if (each.probe.is_id) prefetch_cell(*each.value, {each.probe.hashed.hash, IdKind::kInteger});
    if (const auto number = each.probe.likely_number)
      prefetch_cell(*each.value, {*number, IdKind::kString});
  }
}

}  // namespace venn
