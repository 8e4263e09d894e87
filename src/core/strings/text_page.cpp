#include "venn/core/strings/text_page.h"

#include <cstring>

namespace venn {

void TextPage::assign(Slab& slab, bool holds_long_strings) {
  slab_ = &slab;
  record_size_ = static_cast<uint8_t>(slab.shape.record_size());
  holds_long_strings_ = holds_long_strings;
  has_lost_any_ = false;
}

void TextPage::reserve(size_t records) {
  if (records == 0) {
    deallocate(std::exchange(records_, nullptr));
  } else {
    records_ = static_cast<char*>(reallocate(records_, records * record_size_));
  }
  capacity_ = static_cast<uint8_t>(records);
}

void TextPage::add(unsigned slot, const char* added) {
  const uint64_t bit = uint64_t{1} << slot;
  const size_t rank = bit > used_ ? size_ : rank_of(slot);
  char* const place = records_ + (rank * record_size_);
  if (rank < size_) std::memmove(place + record_size_, place, (size_ - rank) * record_size_);
  copy_bytes(place, {added, record_size_});
  used_ |= bit;
  ++size_;
}

// It gives back all that it can at once, because eviction stops when it sees memory fall.
void TextPage::remove(uint64_t slots) {
  for (uint64_t left = holds_long_strings_ ? slots : 0; left != 0; left &= left - 1)
    deallocate(long_string(static_cast<unsigned>(std::countr_zero(left))));
  // From the top, so that the ranks of the rest hold.
  for (uint64_t left = slots == used_ ? 0 : slots; left != 0; left ^= std::bit_floor(left)) {
    const size_t rank = rank_of(static_cast<unsigned>(std::bit_width(left)) - 1);
    char* const place = records_ + (rank * record_size_);
    std::memmove(place, place + record_size_, (--size_ - rank) * record_size_);
  }
  used_ &= ~slots;
  if (used_ == 0) size_ = 0;
  has_lost_any_ = true;
  reserve(size_);
}

}  // namespace venn
