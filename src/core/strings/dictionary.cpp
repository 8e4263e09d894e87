#include "venn/core/strings/dictionary.h"

#include <algorithm>

namespace venn {

double Dictionary::share_of(uint32_t number) const {
  // A dictionary has some tens of kilobytes of tables however few its strings, which are nobody's.
  constexpr double kMostOverhead = 14;
  const double tables = static_cast<double>(overhead()) / static_cast<double>(size());
  const double own = static_cast<double>(texts_.bytes_of(number)) + std::min(tables, kMostOverhead);
  return own / static_cast<double>(references_.count_of(number));
}

uint32_t Dictionary::add(const Hashed& string) {
  require_room(1);
  const uint32_t number = texts_.add(string.text, short_hash(string.hash));
  index_.insert(short_hash(string.hash), number);
  ++added_since_sweep_;
  return number;
}

uint32_t Dictionary::intern(const Hashed& string, const StoredString& stored) {
  if (const std::optional<uint32_t> known = find(string)) return *known;
  const uint32_t hash = short_hash(string.hash);
  if (stored.number / TextPage::kSlots >= most_pages_ || !texts_.restore(string.text, hash, stored))
    return add(string);
  index_.insert(hash, stored.number);
  return stored.number;
}

bool Dictionary::sweep_some() {
  if (references_.suspects() != 0) {
    sweep_batch();
    return true;
  }
  if (index_.shrink_some()) return true;
  if (size() != 0 || memory_usage() == 0) return false;
  index_ = {};
  texts_ = {};
  references_ = {};
  return true;
}

void Dictionary::catch_up() {
  for (size_t owed = std::exchange(added_since_sweep_, 0);
       owed > 0 && references_.suspects() > kPagesInASweep;)
    owed -= std::min(owed, std::max<size_t>(sweep_batch(), kPagesInASweep));
}

// Returns how many strings it freed.
size_t Dictionary::sweep_batch() {
  static_assert(TextPage::kSlots == 64, "a page is one word of the counts");
  struct Unheld {
    size_t page;
    uint64_t slots;
  };
  std::array<Unheld, kPagesInASweep> pages;
  std::array<uint64_t, kStringsInASweep + TextPage::kSlots> numbers;
  size_t page_count = 0;
  size_t count = 0;
  while (page_count < pages.size() && count < kStringsInASweep && references_.suspects() != 0) {
    const size_t page = references_.take_suspect();
    const uint64_t slots = texts_.used_in(page) & ~references_.held_in(page);
    pages[page_count++] = {page, slots};
    for (uint64_t left = slots; left != 0; left &= left - 1)
      numbers[count++] = (page * TextPage::kSlots) + static_cast<size_t>(std::countr_zero(left));
  }

  std::array<uint32_t, numbers.size()> hashes;
  for_each_text({numbers.data(), count}, [&, next = hashes.begin()](std::string_view each) mutable {
    const bool is_long = each.size() > TextShape::kMaxLength;
    *next = is_long ? LongString::of(each).hash() : short_hash(hasher_(each));
    index_.prefetch(*next++);
  });
  for (size_t i = 0; i < count; ++i) index_.erase(hashes[i], static_cast<uint32_t>(numbers[i]));
  for (const auto [page, slots] : std::span(pages).first(page_count)) {
    if (slots != 0) texts_.remove(page, slots);
  }

  return count;
}

}  // namespace venn
