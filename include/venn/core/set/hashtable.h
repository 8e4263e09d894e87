#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "venn/core/ids/id_cursor.h"
#include "venn/core/ids/id_table.h"
#include "venn/core/set/member.h"
#include "venn/core/strings/string_table.h"

namespace venn {

// The encoding of large sets. Integers always live in one table and other members in another, so
// a set never converts between layouts, and algebra pairs each half with its like.
// This header is an allocation apart from the Value, so what only large sets need costs small sets
// nothing. A copy shares both tables' pieces.
class Hashtable {
 public:
  // A member on its way to a table.
  struct Probe {
    Hashed hashed;  // for an integer, `hash` is its id
    bool is_id;
    const StringSegment* home = nullptr;  // between the prefetches, if there is one
  };

  explicit Hashtable(const Hasher& hasher) : strings_(hasher) {}

  const IdTable& ids() const { return ids_; }
  IdTable& ids() { return ids_; }
  const StringTable& strings() const { return strings_; }
  StringTable& strings() { return strings_; }
  size_t size() const { return ids_.size() + strings_.size(); }
  size_t memory_usage() const {
    return allocated_size(this) + ids_.memory_usage() + strings_.memory_usage();
  }

  Probe probe(std::string_view member) const {
    if (const auto number = parse_integer(member)) return {{to_id(*number), member}, true};
    return {{strings_.hasher()(member), member}, false};
  }

  bool contains(const Probe& probe) const {
    return probe.is_id ? ids_.contains(probe.hashed.hash) : strings_.contains(probe.hashed);
  }
  bool insert(const Probe& probe) {
    return probe.is_id ? ids_.insert(probe.hashed.hash) : strings_.insert(probe.hashed);
  }
  bool erase(const Probe& probe) {
    return probe.is_id ? ids_.erase(probe.hashed.hash) : strings_.erase(probe.hashed);
  }

  // The cache misses of a lookup, to be requested in this order some time before it, with no write
  // in between.
  void prefetch_part(Probe& probe) const {
    if (probe.is_id || strings_.size() == 0) return;
    probe.home = &strings_.segment(probe.hashed.hash);
    prefetch(probe.home);
  }
  void prefetch_index(const Probe& probe) const {
    if (probe.home != nullptr) {
      probe.home->prefetch_slot(probe.hashed.hash);
    } else if (probe.is_id) {
      ids_.prefetch(probe.hashed.hash);
    }
  }
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is one of three steps
  void prefetch_record(const Probe& probe, bool may_insert) const {
    if (probe.home != nullptr) probe.home->prefetch_record(probe.hashed.hash, may_insert);
  }

  // Calls `use` with each member's probe, having overlapped the cache misses of a group of them.
  template <typename Use>
  void probe_each(Texts members, Use&& use, bool may_insert = false) const {
    if (members.size() == 1) {
      use(probe(members[0]));
      return;
    }
    std::array<Probe, 32> probes;
    while (!members.empty()) {
      const auto group = std::span(probes).first(std::min(members.size(), probes.size()));
      for (size_t i = 0; i < group.size(); ++i) prefetch_part(group[i] = probe(members[i]));
      for (const Probe& each : group) prefetch_index(each);
      for (const Probe& each : group) prefetch_record(each, may_insert);
      for (const Probe& each : group) use(each);
      members = members.subspan(group.size());
    }
  }

  Member pick(Random& random) const {
    if (random.below(size()) < ids_.size()) return Member(from_id(ids_.pick(random)));
    return Member(strings_.pick(random));
  }

  // Odd cursors are positions among the ids, and even ones among the strings, which come second.
  template <typename Visit>
  uint64_t scan(uint64_t cursor, size_t count, Visit&& visit) const {
    uint64_t string_cursor = 0;
    if (cursor == 0 || cursor % 2 == 1) {
      const auto pause = scan_ids(cursor == 0 ? 0 : IdCursor::decode(cursor / 2), count, visit);
      if (pause) return (IdCursor::encode(*pause) * 2) + 1;
    } else {
      string_cursor = cursor / 2;
    }
    return 2 * strings_.scan(string_cursor, std::max<size_t>(count, 1),
                             [&](std::string_view text) { visit(Member(text)); });
  }

  // Frees a bounded part. False when nothing was left. No lookup may follow.
  bool dismantle_some() { return ids_.dismantle_some() || strings_.dismantle_some(); }

 private:
  template <typename Visit>
  std::optional<uint64_t> scan_ids(uint64_t position, size_t& count, Visit& visit) const {
    uint64_t previous = 0;
    const bool finished = ids_.visit_from(position, [&](uint64_t id) {
      if (count == 0) {
        position = IdCursor::position_between(previous, id);
        if (IdCursor::can_encode(position)) return false;
      } else {
        --count;
      }
      visit(Member(from_id(id)));
      previous = id;
      return true;
    });
    return finished ? std::nullopt : std::optional(position);
  }

  IdTable ids_;
  StringTable strings_;
};

}  // namespace venn
