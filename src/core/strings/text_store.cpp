#include "venn/core/strings/text_store.h"

#include <algorithm>

namespace venn {
namespace {

// A new string tries each in turn.
constexpr size_t kMostShapesOfALength = 8;

uint32_t lowest_of(const IdTable& pages) {
  uint64_t lowest = 0;
  pages.visit_from(0, [&](uint64_t page) {
    lowest = page;
    return false;
  });
  return static_cast<uint32_t>(lowest);
}

void note_vacant(Slab& slab, size_t page) {
  slab.vacant.insert(page);
  slab.lowest = lowest_of(slab.vacant);
}

void note_not_vacant(Slab& slab, size_t page) {
  slab.vacant.erase(page);
  slab.lowest = lowest_of(slab.vacant);
}

// A shape costs a few bytes for each string of its first page, so it must save more.
bool saves_enough(const TextShape& learned, const TextShape& old, size_t fraction) {
  constexpr size_t kLeastSaving = 3;
  return learned.record_size() + std::max(kLeastSaving, old.record_size() / fraction) <=
         old.record_size();
}

}  // namespace

void TextStore::unpack(Ids numbers, std::string_view* texts, char* buffers) const {
  if (numbers.back() - numbers.front() > 4 * numbers.size()) {
    for (const uint64_t number : numbers) prefetch_page(static_cast<uint32_t>(number));
    for (const uint64_t number : numbers) prefetch_record(static_cast<uint32_t>(number));
  }
  while (!numbers.empty()) {
    const uint64_t first = numbers.front();
    size_t count = 1;
    while (count < numbers.size() && (numbers[count] ^ first) < TextPage::kSlots) ++count;
    buffers = page_of(static_cast<uint32_t>(first)).unpack(numbers.first(count), texts, buffers);
    texts += count;
    numbers = numbers.subspan(count);
  }
}

uint64_t TextStore::used_in(size_t page) const {
  const size_t group = page / kPagesInAGroup;
  return group < groups_.size() && groups_[group] ? (*groups_[group])[page % kPagesInAGroup].used()
                                                  : 0;
}

size_t TextStore::memory_usage() const { return text_bytes_ + overhead(); }

size_t TextStore::overhead() const {
  constexpr size_t kBytesForASlab = 256;  // with its affixes and its list of pages
  return (group_count_ * sizeof(Group)) + (groups_.capacity() * sizeof(void*)) +
         free_pages_.memory_usage() + (slabs_.size() * kBytesForASlab);
}

uint32_t TextStore::add(std::string_view text, uint32_t hash) {
  TextBuffer record;
  Slab& slab = pack(text, hash, record.data());
  if (slab.vacant.size() == 0) {
    open_page(free_pages_.size() != 0 ? lowest_of(free_pages_) : next_page_, slab,
              text.size() > TextShape::kMaxLength);
  }
  const uint32_t index = slab.lowest;
  TextPage& page = page_at(index);
  if (!page.has_spare_record()) {
    // A rare shape's only page grows by degrees.
    const size_t wanted = slab.pages > 1 ? TextPage::kSlots : (2 * page.size()) + 1;
    resize_page(page, std::min<size_t>(wanted, TextPage::kSlots));
  }
  const unsigned slot = page.lowest_free_slot();
  page.add(slot, record.data());
  if (page.is_full()) {
    note_not_vacant(slab, index);
    slab.last_use = ++pages_filled_;
    if (slab.shape.keeps_bytes() && !page.holds_long_strings() && !page.has_lost_any())
      learn_from(page);
  }
  return (index * TextPage::kSlots) + slot;
}

bool TextStore::restore(std::string_view text, uint32_t hash, const StoredString& stored) {
  const size_t index = stored.number / TextPage::kSlots;
  const unsigned slot = stored.number % TextPage::kSlots;
  const bool is_long = stored.shape == nullptr;
  const uint64_t used = used_in(index);
  if (used != 0) {
    const TextPage& page = page_at(index);
    if (((used >> slot) & 1) != 0 || page.holds_long_strings() != is_long) return false;
    if (!is_long && page.slab().shape != *stored.shape) return false;
  }
  std::array<char, sizeof(void*)> address;
  Slab* const long_slab = is_long ? &pack_long(text, hash, address.data()) : nullptr;
  if (used == 0)
    open_page(index, is_long ? *long_slab : slab_for(text.size(), *stored.shape), is_long);
  TextPage& page = page_at(index);
  if (!page.has_spare_record())
    resize_page(page, std::min<size_t>(page.size() + stored.left_in_page, TextPage::kSlots));
  page.add(slot, is_long ? address.data() : stored.record);
  if (page.is_full()) note_not_vacant(page.slab(), index);
  return true;
}

void TextStore::remove(size_t page, uint64_t slots) {
  TextPage& emptied = page_at(page);
  Slab& slab = emptied.slab();
  const bool was_full = emptied.is_full();
  for (uint64_t left = emptied.holds_long_strings() ? slots : 0; left != 0; left &= left - 1)
    text_bytes_ -= emptied.bytes_of(static_cast<unsigned>(std::countr_zero(left))) - sizeof(void*);
  text_bytes_ -= emptied.memory_usage();
  emptied.remove(slots);
  text_bytes_ += emptied.memory_usage();
  if (emptied.used() != 0) {
    if (was_full) note_vacant(slab, page);
    return;
  }
  if (!was_full) note_not_vacant(slab, page);
  leave_slab(slab, emptied.holds_long_strings() ? kLong : slab.shape.length());
  close_page(page);
}

// Writes the text's record, and returns the slab that it is for.
Slab& TextStore::pack(std::string_view text, uint32_t hash, char* record) {
  if (text.size() > TextShape::kMaxLength) return pack_long(text, hash, record);
  for (Slab* slab : listed_[text.size()]) {
    if (slab->shape.pack(text, record)) return *slab;
  }
  copy_bytes(record, text);
  return slab_for(text.size(), TextShape(text.size()));
}

Slab& TextStore::pack_long(std::string_view text, uint32_t hash, char* record) {
  LongString* const kept = LongString::make(text, hash);
  text_bytes_ += allocated_size(kept);
  store<void*>(record, kept);
  return slab_for(kLong, TextShape(sizeof(void*)));
}

Slab& TextStore::slab_for(size_t length, TextShape shape) {
  std::vector<Slab*>& listed = listed_[length];
  for (Slab* slab : listed) {
    if (slab->shape == shape) return *slab;
  }
  if (listed.size() == kMostShapesOfALength) retire_stalest(listed);
  auto owned = std::make_unique<Slab>(std::move(shape));
  Slab& made = *owned;
  made.last_use = pages_filled_;
  slabs_.emplace(&made, std::move(owned));
  const auto record_size = [](const Slab* slab) { return slab->shape.record_size(); };
  listed.insert(std::ranges::lower_bound(listed, record_size(&made), {}, record_size), &made);
  return made;
}

// Its pages stay as they are until they are empty. The last slab takes what fits no other, and so
// would only have to be made again.
void TextStore::retire_stalest(std::vector<Slab*>& listed) {
  const auto stalest =
      std::ranges::min_element(listed.begin(), listed.end() - 1, {}, &Slab::last_use);
  if ((*stalest)->pages == 0) slabs_.erase(*stalest);
  listed.erase(stalest);
}

void TextStore::leave_slab(Slab& slab, size_t length) {
  if (--slab.pages != 0) return;
  std::erase(listed_[length], &slab);
  slabs_.erase(&slab);
}

// Those that have never been used become free pages, a run at a time.
void TextStore::free_pages_below(size_t end) {
  while (next_page_ < end) {
    const size_t last = std::min<size_t>(end - 1, chunk_last(next_page_));
    const Run run{low_of(next_page_), low_of(last)};
    const Container pages = Container::of_runs(chunk_start(last), {&run, 1}, length_of(run));
    free_pages_.append(IdBlock(Containers(&pages, 1)));
    next_page_ = last + 1;
  }
}

void TextStore::open_page(size_t page, Slab& slab, bool holds_long_strings) {
  free_pages_below(page);
  free_pages_.erase(page);
  next_page_ = std::max(next_page_, page + 1);
  const size_t group = page / kPagesInAGroup;
  if (group >= groups_.size()) {
    groups_.resize(group + 1);
    pages_in_group_.resize(group + 1);
  }
  if (pages_in_group_[group]++ == 0) {
    groups_[group] = std::make_unique<Group>();
    ++group_count_;
  }
  page_at(page).assign(slab, holds_long_strings);
  ++slab.pages;
  note_vacant(slab, page);
}

void TextStore::close_page(size_t page) {
  free_pages_.insert(page);
  if (--pages_in_group_[page / kPagesInAGroup] != 0) return;
  groups_[page / kPagesInAGroup].reset();
  --group_count_;
}

void TextStore::resize_page(TextPage& page, size_t records) {
  text_bytes_ -= page.memory_usage();
  page.reserve(records);
  text_bytes_ += page.memory_usage();
}

void TextStore::learn_from(TextPage& page) {
  constexpr size_t kLeadingBytes = 3;
  constexpr size_t kFewestAlike = 8;
  const TextShape& old = page.slab().shape;
  if (old.record_size() <= kLeadingBytes) return;
  std::array<TextBuffer, TextPage::kSlots> buffers;
  std::array<std::string_view, TextPage::kSlots> texts;
  for (unsigned slot = 0; slot < TextPage::kSlots; ++slot)
    texts[slot] = page.text(slot, buffers[slot].data());

  if (TextShape learned = TextShape::common_to(texts); saves_enough(learned, old, 8)) {
    repack(page, texts, slab_for(old.length(), std::move(learned)));
    return;
  }
  // Families of one length may be mixed, like "user:N" and "item:N". This parts one from the rest.
  const std::string_view lead = texts[0].substr(old.prefix_size(), kLeadingBytes);
  const auto others = std::ranges::remove_if(texts, [&](std::string_view text) {
    return !same_bytes(text.substr(old.prefix_size(), kLeadingBytes), lead);
  });
  const Texts alike(texts.data(), texts.size() - others.size());
  if (alike.size() < kFewestAlike) return;
  if (TextShape learned = TextShape::common_to(alike); saves_enough(learned, old, 4))
    slab_for(old.length(), std::move(learned));
}

// The page is full, and its strings keep their numbers.
void TextStore::repack(TextPage& page, Texts texts, Slab& slab) {
  text_bytes_ -= page.memory_usage();
  page.remove(page.used());
  leave_slab(page.slab(), slab.shape.length());
  page.assign(slab, false);
  ++slab.pages;
  resize_page(page, texts.size());
  TextBuffer record;
  for (const std::string_view text : texts) {
    slab.shape.pack(text, record.data());
    page.add(page.lowest_free_slot(), record.data());
  }
}

}  // namespace venn
