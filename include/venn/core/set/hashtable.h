#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "venn/core/ids/id_cursor.h"
#include "venn/core/ids/id_table.h"
#include "venn/core/set/member.h"
#include "venn/core/strings/string_table.h"

namespace venn {

// What an id stands for: an integer, or the string with that number in the dictionary.
enum class IdKind : uint8_t { kInteger, kString };

struct MemberId {
  uint64_t id;
  IdKind kind;
};

// The encoding of large sets: a table of ids for the integers, and another for the other members.
// So a set never converts between layouts, and algebra pairs each half with its like.
// This header is an allocation apart from the Value, so what only large sets need costs small sets
// nothing. A copy shares both tables' pieces.
class Hashtable {
 public:
  // A member on its way to a table.
  struct Probe {
    Hashed hashed;  // for an integer, `hash` is its id
    bool is_id;
    std::optional<uint32_t> likely_number = {};  // between the prefetches
  };

  explicit Hashtable(Dictionary& dictionary) : strings_(dictionary) {}

  const IdTable& ids() const { return ids_; }
  IdTable& ids() { return ids_; }
  const StringTable& strings() const { return strings_; }
  StringTable& strings() { return strings_; }
  const IdTable& half(IdKind kind) const {
    return kind == IdKind::kInteger ? ids_ : strings_.numbers();
  }
  IdTable& half(IdKind kind) { return kind == IdKind::kInteger ? ids_ : strings_.numbers(); }
  const Dictionary& dictionary() const { return strings_.dictionary(); }

  size_t size() const { return ids_.size() + strings_.size(); }
  size_t memory_usage() const {
    return allocated_size(this) + ids_.memory_usage() + strings_.memory_usage();
  }

  Probe probe(std::string_view member) const {
    if (const auto number = parse_integer(member)) return {{to_id(*number), member}, true};
    return {dictionary().hashed(member), false};
  }
  // Nothing if it is absent.
  [[gnu::always_inline]] std::optional<MemberId> find(const Probe& probe) const {
    if (probe.is_id) {
      if (ids_.contains(probe.hashed.hash)) return MemberId{probe.hashed.hash, IdKind::kInteger};
    } else if (const auto number = strings_.find(probe.hashed)) {
      return MemberId{*number, IdKind::kString};
    }
    return {};
  }
  bool contains(const Probe& probe) const { return find(probe).has_value(); }
  // The same for a probe that has been through the prefetches, with no write since.
  bool contains_prefetched(const Probe& probe) const {
    if (probe.is_id) return ids_.contains(probe.hashed.hash);
    if (!probe.likely_number) return false;
    if (!dictionary().spells(*probe.likely_number, probe.hashed.text)) return contains(probe);
    return strings_.numbers().contains(*probe.likely_number);
  }
  bool insert(const Probe& probe) {
    return probe.is_id ? ids_.insert(probe.hashed.hash) : strings_.insert(probe.hashed);
  }
  // What the member is or would be, whether or not this table has it. Nothing if no table does.
  std::optional<MemberId> identify(const Probe& probe) const {
    if (probe.is_id) return MemberId{probe.hashed.hash, IdKind::kInteger};
    const std::optional<uint32_t> number = dictionary().find(probe.hashed);
    return number ? std::optional(MemberId{*number, IdKind::kString}) : std::nullopt;
  }
  // Inserts it, and returns what it is. `known` saves a lookup, if `identify` has just given it.
  MemberId add(const Probe& probe, std::optional<MemberId> known) {
    if (probe.is_id) known = identify(probe);
    const MemberId member =
        known ? *known : MemberId{strings_.intern(probe.hashed), IdKind::kString};
    half(member.kind).insert(member.id);
    return member;
  }

  // Returns what it removed.
  std::optional<MemberId> erase(const Probe& probe) {
    const std::optional<MemberId> member =
        probe.is_id ? MemberId{probe.hashed.hash, IdKind::kInteger} : find(probe);
    return member && erase(*member) ? member : std::nullopt;
  }
  bool erase(MemberId member) { return half(member.kind).erase(member.id); }
  // Far quicker for many than one at a time.
  void insert_all(Texts members);

  Member member(MemberId of) const {
    return of.kind == IdKind::kInteger ? Member(from_id(of.id)) : Member(dictionary(), of.id);
  }

  // The cache misses of a lookup, to be requested in this order some time before it, with no write
  // in between.
  [[gnu::always_inline]] void prefetch_part(const Probe& probe) const {
    if (!probe.is_id) dictionary().prefetch_index(probe.hashed.hash);
  }
  [[gnu::always_inline]] void prefetch_index(Probe& probe) const {
    if (probe.is_id) {
      ids_.prefetch(probe.hashed.hash);
    } else {
      probe.likely_number = dictionary().prefetch_page(probe.hashed.hash);
    }
  }
  [[gnu::always_inline]] void prefetch_record(const Probe& probe) const {
    if (probe.likely_number) dictionary().prefetch_record(*probe.likely_number);
  }
  void prefetch_number(const Probe& probe, bool may_insert) const {
    if (probe.likely_number) strings_.prefetch(*probe.likely_number, may_insert);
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
      for (size_t i = 0; i < group.size(); ++i) group[i] = probe(members[i]);
      for (const Probe& each : group) prefetch_part(each);
      for (Probe& each : group) prefetch_index(each);
      for (const Probe& each : group) prefetch_record(each);
      for (const Probe& each : group) prefetch_number(each, may_insert);
      for (const Probe& each : group) use(each);
      members = members.subspan(group.size());
    }
  }

  Member pick(Random& random) const {
    const IdKind kind = random.below(size()) < ids_.size() ? IdKind::kInteger : IdKind::kString;
    return member({half(kind).pick(random), kind});
  }

  // Calls `visit_integer` with each integer, and then `visit_numbers` with lists of the strings'
  // numbers. Odd cursors are positions among the first, and even ones among the second.
  template <typename VisitInteger, typename VisitNumbers>
  uint64_t scan(uint64_t cursor, size_t count, VisitInteger&& visit_integer,
                VisitNumbers&& visit_numbers) const {
    uint64_t first_number = cursor / 2;
    if (cursor == 0 || cursor % 2 == 1) {
      const uint64_t position = cursor == 0 ? 0 : IdCursor::decode(cursor / 2);
      if (const auto pause = scan_ids(position, count, visit_integer))
        return (IdCursor::encode(*pause) * 2) + 1;
      first_number = 0;
    }
    const std::optional<uint64_t> next = read_in_batches(strings_.numbers(), first_number,
                                                         std::max<size_t>(count, 1), visit_numbers);
    return 2 * next.value_or(0);
  }

  // Frees a bounded part. False when nothing was left. No lookup may follow.
  bool dismantle_some() { return ids_.dismantle_some() || strings_.numbers().dismantle_some(); }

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
      visit(from_id(id));
      previous = id;
      return true;
    });
    return finished ? std::nullopt : std::optional(position);
  }

  IdTable ids_;
  StringTable strings_;
};

}  // namespace venn
