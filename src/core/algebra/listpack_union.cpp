#include "venn/core/algebra/listpack_union.h"

namespace venn {

// Small sets are often drawn from a few tags. This spares their repeats the dictionary.
bool ListpackUnion::was_just_met(std::string_view member) {
  constexpr size_t kTooFew = 256;
  constexpr unsigned kSlotBits = 9;
  if (++met_ < kTooFew || member.empty()) return false;
  if (recent_.empty()) recent_.resize(size_t{1} << kSlotBits);
  // A collision costs only the saving, so the last eight bytes are enough.
  uint64_t tail = 0;
  if (member.size() >= sizeof(tail)) {
    tail = load<uint64_t>(end_of(member) - sizeof(tail));
  } else {
    for (const char byte : member) tail = (tail << 8) | static_cast<uint8_t>(byte);
  }
  std::string_view& slot =
      recent_[((tail ^ (tail >> 32)) * 0x9e3779b97f4a7c15) >> (64 - kSlotBits)];
  return same_bytes(std::exchange(slot, member), member);
}

size_t ListpackUnion::add(const Listpack& listpack) {
  size_t work = 0;
  listpack.for_each([&](std::string_view member) {
    const auto number = parse_integer(member);
    const bool is_wanted = number.has_value() == (kind_ == IdKind::kInteger);
    ++work;
    if (!is_wanted || was_just_met(member)) return;
    ++work;
    number ? integers_.push_back(to_id(*number)) : strings_.push_back(member);
  });
  return work;
}

void ListpackUnion::flush() {
  if (!integers_.empty()) table_.ids().insert_all(integers_);
  if (!strings_.empty())
    interns_ ? table_.strings().insert_all(strings_) : table_.strings().insert_known(strings_);
  integers_.clear();
  strings_.clear();
}

}  // namespace venn
