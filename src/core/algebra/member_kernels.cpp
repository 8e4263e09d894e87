#include "venn/core/algebra/member_kernels.h"

#include <algorithm>
#include <array>
#include <bit>

namespace venn {
namespace {

// Ticks off members as they are met elsewhere.
class Checklist {
 public:
  // `lookups` is about how many calls to `tick` will come.
  Checklist(Texts members, size_t lookups, const Hasher& hasher)
      : members_(members), hasher_(hasher) {
    std::fill_n(ticked_.begin(), members.size(), false);
    // A hash costs as much as a few comparisons.
    if (members.size() * lookups <= 4 * (members.size() + lookups)) return;
    mask_ = std::bit_ceil(4 * members.size()) - 1;
    std::fill_n(slots_.begin(), mask_ + 1, kFree);
    for (size_t i = 0; i < members.size(); ++i) {
      size_t slot = hasher(members[i]) & mask_;
      while (slots_[slot] != kFree) slot = (slot + 1) & mask_;
      slots_[slot] = static_cast<uint8_t>(i);
    }
  }

  // False if it is not on the list.
  bool tick(std::string_view member) {
    const size_t index = mask_ == 0 ? search(member) : look_up(member);
    if (index != kFree) ticked_[index] = true;
    return index != kFree;
  }

  // Writes the members that the operator keeps, were the ticked ones its right side.
  std::string_view* write_kept(Operator op, std::string_view* out) const {
    for (size_t i = 0; i < members_.size(); ++i) {
      *out = members_[i];
      out += static_cast<size_t>(keeps(op, true, ticked_[i]));
    }
    return out;
  }

 private:
  static constexpr uint8_t kFree = MemberKernels::kMaxMembers;

  size_t search(std::string_view member) const {
    for (size_t i = 0; i < members_.size(); ++i) {
      if (same_bytes(members_[i], member)) return i;
    }
    return kFree;
  }

  size_t look_up(std::string_view member) const {
    size_t slot = hasher_(member) & mask_;
    while (slots_[slot] != kFree && !same_bytes(members_[slots_[slot]], member))
      slot = (slot + 1) & mask_;
    return slots_[slot];
  }

  Texts members_;
  const Hasher& hasher_;
  size_t mask_ = 0;
  std::array<uint8_t, std::bit_ceil(4 * MemberKernels::kMaxMembers)> slots_;
  std::array<bool, MemberKernels::kMaxMembers> ticked_;
};

}  // namespace

Texts MemberKernels::read(SetView set, Arena& scratch) {
  scratch.clear();
  auto* const start = scratch.take<std::string_view>(set.size());
  std::string_view* out = start;
  if (set.has(Encoding::kListpack)) {
    Listpack(*set.value()).for_each([&](std::string_view text) { *out++ = text; });
    return {start, out};
  }
  set.for_each([&](std::string_view text) {
    if (text.size() <= TextShape::kMaxLength) {
      char* const kept = spelled_.take<char>(text.size() + 1);  // never null
      text = {kept, copy_bytes(kept, text)};
    }
    *out++ = text;
  });
  return {start, out};
}

Texts MemberKernels::filter(Operator op, Texts candidates, SetView set, Arena& scratch) const {
  scratch.clear();
  auto* const start = scratch.take<std::string_view>(candidates.size());
  if (set.has(Encoding::kListpack) && candidates.size() > 4) {
    const Listpack listpack(*set.value());
    Checklist checklist(candidates, listpack.size(), hasher_);
    listpack.for_each([&](std::string_view member) { checklist.tick(member); });
    return {start, checklist.write_kept(op, start)};
  }
  std::string_view* out = start;
  set.contains_each(candidates, [&, next = candidates.begin()](bool is_present) mutable {
    *out = *next++;
    out += static_cast<size_t>(keeps(op, true, is_present));
  });
  return {start, out};
}

Texts MemberKernels::combine(Operator op, Texts left, Texts right, Arena& scratch) const {
  scratch.clear();
  auto* const start = scratch.take<std::string_view>(left.size() + right.size());
  std::string_view* const right_only = start + left.size();
  std::string_view* end = right_only;
  Checklist checklist(left, right.size(), hasher_);
  for (const std::string_view member : right) {
    if (!checklist.tick(member) && keeps_right_only(op)) *end++ = member;
  }
  std::string_view* const out = checklist.write_kept(op, start);
  return {start, out == right_only ? end : std::copy(right_only, end, out)};
}

}  // namespace venn
