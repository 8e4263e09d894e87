#include "venn/storage/native/string_pages.h"

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>

#include "venn/core/text.h"

namespace venn::native {
namespace {

constexpr size_t kPageSlots = TextPage::kSlots;
constexpr size_t kStringsInAStep = 2048;
constexpr size_t kTextBytesInAStep = size_t{128} << 10;

class PageWriter {
 public:
  PageWriter(rdb::Encoder& out, const Dictionary& dictionary)
      : out_(out), dictionary_(dictionary) {}

  void write(uint64_t index, uint64_t slots) {
    const TextPage& page = dictionary_.page_of(static_cast<uint32_t>(index * kPageSlots));
    out_.length(index - std::exchange(next_index_, index + 1));
    out_.fixed(slots);
    write_shape(page);
    const size_t size = page.slab().shape.record_size();
    if (slots == page.used() && !page.holds_long_strings()) {
      out_.raw({page.record(static_cast<unsigned>(std::countr_zero(slots))), page.size() * size});
      return;
    }
    for (; slots != 0; slots &= slots - 1) {
      const auto slot = static_cast<unsigned>(std::countr_zero(slots));
      page.holds_long_strings() ? out_.string(page.text(slot, nullptr))
                                : out_.raw({page.record(slot), size});
    }
  }

 private:
  // Zero stands for long strings, and the next unused number introduces a shape. The dictionary
  // may change between steps, so a shape is known by its value.
  void write_shape(const TextPage& page) {
    if (page.holds_long_strings()) {
      out_.length(0);
      return;
    }
    const auto [entry, is_new] = shapes_.emplace(page.slab().shape.encode(), shapes_.size() + 1);
    out_.length(entry->second);
    if (is_new) out_.string(entry->first);
  }

  rdb::Encoder& out_;
  const Dictionary& dictionary_;
  uint64_t next_index_ = 0;
  std::unordered_map<std::string, size_t> shapes_;
};

}  // namespace

Steps write_strings(rdb::Encoder& out, const Dictionary& dictionary, const IdTable& numbers) {
  PageWriter pages(out, dictionary);
  out.length(numbers.size());
  std::optional<uint64_t> next;
  const auto find_next = [&](uint64_t number) {
    next = number;
    return false;
  };
  numbers.visit_from(0, find_next);
  for (uint64_t written = 0; next; ++written) {
    const uint64_t first = std::exchange(next, {}).value_or(0);
    const uint64_t index = first / kPageSlots;
    uint64_t slots = 0;
    numbers.visit_from(first, [&](uint64_t number) {
      if (number / kPageSlots != index) return find_next(number);
      slots |= uint64_t{1} << (number % kPageSlots);
      return true;
    });
    const uint64_t before = out.size();
    pages.write(index, slots);
    if (written % (kStringsInAStep / kPageSlots) == 0 || out.size() - before > kTextBytesInAStep)
      co_yield {};
  }
}

Steps StoredStrings::read(rdb::Decoder& in) {
  const ByteReader& bytes = in.bytes();
  if (!pages_.empty()) bytes.fail("the strings come twice");
  uint64_t left = in.length();
  for (uint64_t index = 0; left > 0;) {
    // A damaged count must not size anything.
    if (keeps_numbers_) dictionary_.expect(std::min(left, bytes.remaining()));
    const uint64_t enough = bytes.offset() + kTextBytesInAStep;
    while (left > 0 && arrivals_.size() < kStringsInAStep && bytes.offset() < enough) {
      const uint64_t gap = in.length();
      if (gap >= TextStore::kMaxPages - index) bytes.fail("a string's number is too high");
      index += gap;
      read_page(in, static_cast<uint32_t>(index++));
      const auto count = static_cast<size_t>(std::popcount(pages_.back().slots));
      if (count == 0 || count > left) bytes.fail("the strings are miscounted");
      left -= count;
    }
    hold_arrivals();
    co_yield {};
  }
}

void StoredStrings::hold_arrivals() {
  if (arrivals_.empty()) return;
  std::vector<uint64_t> sorted = arrivals_;
  held_.insert_all(sorted);
  for (const uint64_t number : arrivals_) dictionary_.references().release(number);
  arrivals_.clear();
  dictionary_.expect(0);
}

void StoredStrings::read_page(rdb::Decoder& in, uint32_t index) {
  ByteReader& bytes = in.bytes();
  Page page{bytes.take<uint64_t>(), index, kSameNumbers};
  std::array<uint64_t, kPageSlots> numbers;
  size_t count = 0;
  for (uint64_t left = page.slots; left != 0; left &= left - 1)
    numbers[count++] = (index * kPageSlots) + static_cast<size_t>(std::countr_zero(left));
  const Ids stored(numbers.data(), count);

  if (const TextShape* shape = read_shape(in)) {
    read_records(bytes, *shape, stored);
  } else {
    for (size_t i = 0; i < count; ++i) {
      const std::string_view text = in.string();
      if (text.size() <= TextShape::kMaxLength) bytes.fail("a long string is short");
      intern(bytes, dictionary_.hashed(text),
             {static_cast<uint32_t>(stored[i]), nullptr, nullptr, count - i});
    }
  }
  if (const Ids given = Ids(arrivals_).last(count); !std::ranges::equal(given, stored)) {
    page.renumbered_at = static_cast<uint32_t>(renumbered_.size());
    for (const uint64_t number : given) renumbered_.push_back(static_cast<uint32_t>(number));
  }
  pages_.push_back(page);
}

const TextShape* StoredStrings::read_shape(rdb::Decoder& in) {
  const uint64_t number = in.length();
  if (number == shapes_.size() + 1) {
    if (auto shape = TextShape::decode(in.string())) shapes_.push_back(std::move(*shape));
  }
  if (number > shapes_.size()) in.bytes().fail("the shape of some strings is invalid");
  return number == 0 ? nullptr : &shapes_[number - 1];
}

void StoredStrings::read_records(ByteReader& bytes, const TextShape& shape, Ids stored) {
  const char* const records = bytes.take(stored.size() * shape.record_size()).data();
  const auto record_at = [&](size_t i) { return records + (i * shape.record_size()); };
  std::array<char, kPageSlots * sizeof(TextBuffer)> texts;
  shape.unpack_each(stored.size(), record_at, texts.data());
  std::array<Hashed, kPageSlots> hashed;
  for (size_t i = 0; i < stored.size(); ++i) {
    hashed[i] = dictionary_.hashed({&texts[i * shape.length()], shape.length()});
    dictionary_.prefetch_index(hashed[i].hash);
  }
  for (size_t i = 0; i < stored.size(); ++i) {
    if (!shape.spells(record_at(i), hashed[i].text)) bytes.fail("a packed string is invalid");
    intern(bytes, hashed[i],
           {static_cast<uint32_t>(stored[i]), &shape, record_at(i), stored.size() - i});
  }
}

void StoredStrings::intern(ByteReader& bytes, const Hashed& text, const StoredString& stored) {
  if (parse_integer(text.text)) bytes.fail("an integer is among the strings");
  arrivals_.push_back(keeps_numbers_ ? dictionary_.intern(text, stored) : dictionary_.intern(text));
  dictionary_.references().retain(arrivals_.back());
}

const StoredStrings::Page& StoredStrings::page_near(uint64_t index) const {
  // Most dictionaries leave no page out.
  if (index < pages_.size() && pages_[index].index == index) return pages_[index];
  return *std::ranges::lower_bound(pages_.begin(), pages_.end() - 1, index, {}, &Page::index);
}

bool StoredStrings::has_all(uint64_t in_page, uint64_t slots) const {
  if (slots == 0 || pages_.empty()) return slots == 0;
  const Page& page = page_near(in_page / kPageSlots);
  return page.index == in_page / kPageSlots && (slots & ~page.slots) == 0;
}

bool StoredStrings::covers(const IdLeaf& leaf) const {
  if (leaf.is_list()) return std::ranges::all_of(leaf.ids(), [&](uint64_t id) { return has(id); });
  bool is_covered = true;
  for (size_t chunk = 0; chunk < leaf.chunk_count() && is_covered; ++chunk) {
    const Container numbers = leaf.container(chunk);
    numbers.for_each_word([&](size_t word, uint64_t slots) {
      is_covered &= has_all(numbers.start + (word * kPageSlots), slots);
    });
  }
  return is_covered;
}

uint32_t StoredStrings::number_for(uint64_t stored) const {
  const Page& page = page_near(stored / kPageSlots);
  if (page.renumbered_at == kSameNumbers) return static_cast<uint32_t>(stored);
  const uint64_t slot = stored % kPageSlots;
  const uint64_t lower = page.slots & ((uint64_t{1} << slot) - 1);
  const size_t rank = page.slots == UINT64_MAX ? slot : static_cast<size_t>(std::popcount(lower));
  return renumbered_[page.renumbered_at + rank];
}

}  // namespace venn::native
