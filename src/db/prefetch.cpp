#include "venn/db/prefetch.h"

#include <array>
#include <utility>

namespace venn {
namespace {

struct MemberLookup {
  const Value* value;
  const Hashtable* table;
  Hashtable::Probe probe;
  bool may_insert;
};

// A column says by itself whether it has a member.
bool needs_table(const MemberLookup& lookup) { return lookup.may_insert || lookup.value->is_set(); }

// The last misses of lookups in sorted sets, or in hashes: a leaf of the column, and then its
// cells.
template <typename Table, typename Cell>
void prefetch_cells(std::span<const MemberLookup> lookups, Column<Cell> Table::* column) {
  struct Found {
    const ColumnLeaf<Cell>* leaf;
    uint64_t id;
  };
  std::array<Found, kMaxPrefetched> found;
  size_t count = 0;
  for (const auto& [value, table, probe, may_insert] : lookups) {
    if (value->type() != Table::kType || (!probe.is_id && !probe.likely_number)) continue;
    const uint64_t id = probe.is_id ? probe.hashed.hash : probe.likely_number.value_or(0);
    const auto& half = (static_cast<const Table*>(table)->*column)
                           .half(probe.is_id ? IdKind::kInteger : IdKind::kString);
    if (half.size() == 0) continue;
    found[count] = {&half.leaf_for(Column<Cell>::up_to(id)), id};
    prefetch(found[count++].leaf);
  }
  for (const auto [leaf, id] : std::span(found).first(count)) leaf->prefetch(id);
}

void prefetch_members(std::span<MemberLookup> lookups, bool has_columns) {
  // A prefetch that misses the TLB holds up what follows it, so those two have loops to themselves,
  // short enough for several to be under way.
  for (const MemberLookup& each : lookups) each.table->prefetch_part(each.probe);
  for (MemberLookup& each : lookups) {
    if (needs_table(each) || !each.probe.is_id) each.table->prefetch_index(each.probe);
  }
  for (const MemberLookup& each : lookups) each.table->prefetch_record(each.probe);
  for (const MemberLookup& each : lookups) {
    if (needs_table(each)) each.table->prefetch_number(each.probe, each.may_insert);
  }
  if (!has_columns) return;
  prefetch_cells(lookups, &ScoredTable::scores);
  prefetch_cells(lookups, &FieldTable::values);
}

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
  bool has_columns = false;
  const Value* value = nullptr;
  const uint64_t* unfound = nullptr;  // the hash of the current key, until its value is needed
  for (size_t i = 0; i < lookups.size(); ++i) {
    if (is_new[i]) unfound = &hashes[i];
    if (lookups[i].member == nullptr) continue;
    if (unfound != nullptr) value = keys.find({*std::exchange(unfound, nullptr), lookups[i].key});
    if (!SetView(value).has(Encoding::kHashtable)) continue;
    MemberLookup& next = members[count++];
    next.value = value;
    has_columns |= !value->is_set();
    next.table = &value->table();
    next.probe = next.table->probe(*lookups[i].member);
    next.may_insert = lookups[i].may_insert;
  }
  prefetch_members(std::span(members).first(count), has_columns);
}

}  // namespace venn
