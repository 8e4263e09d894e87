#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "venn/core/strings/text_page.h"

namespace venn {

// Room to unpack one string.
using TextBuffer = std::array<char, TextShape::kMaxLength + TextShape::kSlack>;

// How a string was kept by the server that stored it.
struct StoredString {
  uint32_t number;
  const TextShape* shape;  // null for a long string
  const char* record;
  size_t left_in_page;  // it, and those that follow it
};

// Strings by number. A number is a page and a slot in it, so it leads straight to a record.
//
// A new string takes the lowest free number among the pages of the best shape that it fits. Shapes
// are learned: strings start out in plain pages of their length, and each of those that fills is
// examined for what its strings have in common.
class TextStore {
 public:
  static constexpr size_t kMaxPages = (size_t{1} << 32) / TextPage::kSlots;

  // These take a number that is in use.
  [[gnu::always_inline]] const TextPage& page_of(uint32_t number) const {
    const size_t page = number / TextPage::kSlots;
    return (*groups_[page / kPagesInAGroup])[page % kPagesInAGroup];
  }
  [[gnu::always_inline]] std::string_view text(uint32_t number, char* buffer) const {
    return page_of(number).text(number % TextPage::kSlots, buffer);
  }
  bool spells(uint32_t number, std::string_view wanted) const {
    return page_of(number).spells(number % TextPage::kSlots, wanted);
  }
  // The texts of many, which may take a buffer each.
  void unpack(Ids numbers, std::string_view* texts, char* buffers) const;
  // The two cache misses of reading it.
  void prefetch_page(uint32_t number) const { prefetch(&page_of(number)); }
  void prefetch_record(uint32_t number) const {
    prefetch(page_of(number).record(number % TextPage::kSlots));
  }
  size_t bytes_of(uint32_t number) const {
    return page_of(number).bytes_of(number % TextPage::kSlots);
  }

  // A bit for each of the page's numbers that is in use.
  uint64_t used_in(size_t page) const;
  size_t pages() const { return next_page_ - free_pages_.size(); }
  size_t memory_usage() const;
  // All but the records and long strings.
  size_t overhead() const;

  // There must be fewer than kMaxPages pages.
  uint32_t add(std::string_view text, uint32_t hash);
  // Keeps it just as it was kept. False if its number is taken, or its page has another shape.
  bool restore(std::string_view text, uint32_t hash, const StoredString& stored);
  void remove(size_t page, uint64_t slots);

 private:
  static constexpr size_t kPagesInAGroup = 512;
  // Slabs are listed by the length of their strings. This stands for any greater one.
  static constexpr size_t kLong = TextShape::kMaxLength + 1;
  using Group = std::array<TextPage, kPagesInAGroup>;

  TextPage& page_at(size_t page) {
    return (*groups_[page / kPagesInAGroup])[page % kPagesInAGroup];
  }

  Slab& pack(std::string_view text, uint32_t hash, char* record);
  Slab& slab_for(size_t length, TextShape shape);
  void retire_stalest(std::vector<Slab*>& listed);
  void leave_slab(Slab& slab, size_t length);
  void open_page(size_t page, Slab& slab, bool holds_long_strings);
  void free_pages_below(size_t end);
  Slab& pack_long(std::string_view text, uint32_t hash, char* record);
  void close_page(size_t page);
  void resize_page(TextPage& page, size_t records);
  void learn_from(TextPage& page);
  void repack(TextPage& page, Texts texts, Slab& slab);

  std::vector<std::unique_ptr<Group>> groups_;  // null where no page is in use
  std::vector<uint16_t> pages_in_group_;
  size_t group_count_ = 0;
  size_t next_page_ = 0;  // it and those above have never been used
  IdTable free_pages_;
  uint64_t pages_filled_ = 0;
  size_t text_bytes_ = 0;

  std::unordered_map<const Slab*, std::unique_ptr<Slab>> slabs_;
  // Those that take new strings, the smallest records first.
  std::array<std::vector<Slab*>, kLong + 1> listed_;
};

}  // namespace venn
