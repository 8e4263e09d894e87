#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>

#include "venn/core/hasher.h"
#include "venn/core/ids/ref_counts.h"
#include "venn/core/strings/hash_index.h"
#include "venn/core/strings/text_store.h"

namespace venn {

class DictionaryFull : public std::runtime_error {
 public:
  DictionaryFull()
      : std::runtime_error("OOM the dictionary has no numbers left for more strings") {}
};

// Keeps each string of the hashtable sets once, under a small number. It must outlive those sets.
//
// Each leaf of a StringTable holds a reference to each of its numbers, so a string lasts, with the
// same number, for as long as any set, clone or unfinished result has it. Strings that nothing
// holds are freed later, by a sweep. Reading changes nothing, so a forked child may do it.
class Dictionary {
 public:
  // `most_pages` is there for tests of the limit.
  explicit Dictionary(const Hasher& hasher, size_t most_pages = TextStore::kMaxPages)
      : hasher_(hasher), most_pages_(most_pages) {}
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;

  const Hasher& hasher() const { return hasher_; }
  Hashed hashed(std::string_view text) const { return {hasher_(text), text}; }
  RefCounts& references() { return references_; }

  // These include strings that await the sweep.
  size_t size() const { return index_.size(); }
  size_t memory_usage() const { return overhead() + texts_.memory_usage() - texts_.overhead(); }
  // What a string costs, divided among its holders.
  double share_of(uint32_t number) const;

  // The string's number, if it has one that `is_wanted` accepts. That is asked before the text is
  // read, so a refusal saves a cache miss.
  template <typename IsWanted>
  [[gnu::always_inline]] std::optional<uint32_t> find(const Hashed& string,
                                                      IsWanted&& is_wanted) const {
    return index_.find(short_hash(string.hash), [&](uint32_t number) {
      return is_wanted(number) && spells(number, string.text);
    });
  }
  [[gnu::always_inline]] std::optional<uint32_t> find(const Hashed& string) const {
    return find(string, [](uint32_t) { return true; });
  }
  bool spells(uint32_t number, std::string_view wanted) const {
    return texts_.spells(number, wanted);
  }
  // The number must go into a table before the next sweep. Throws DictionaryFull.
  uint32_t intern(const Hashed& string) {
    const std::optional<uint32_t> known = find(string);
    return known ? *known : add(string);
  }
  // The same, but a new string gets the number that it had, if that is free.
  uint32_t intern(const Hashed& string, const StoredString& stored);
  // For a load, which may bring so many more strings. It must end with zero, and the sweep then
  // gives back the room that was not needed.
  void expect(size_t strings) { index_.expect(strings == 0 ? 0 : size() + strings); }
  // Throws DictionaryFull unless so many new strings are sure to fit.
  void require_room(size_t strings) const {
    if (texts_.pages() + strings > most_pages_) throw DictionaryFull();
  }

  // The cache misses of a lookup, in order. The second gives the likely number, for the third.
  [[gnu::always_inline]] void prefetch_index(uint64_t hash) const {
    index_.prefetch(short_hash(hash));
  }
  [[gnu::always_inline]] std::optional<uint32_t> prefetch_page(uint64_t hash) const {
    return index_.find(short_hash(hash), [&](uint32_t number) {
      texts_.prefetch_page(number);
      return true;
    });
  }
  void prefetch_record(uint32_t number) const { texts_.prefetch_record(number); }

  const TextPage& page_of(uint32_t number) const { return texts_.page_of(number); }
  // A text of up to TextShape::kMaxLength bytes lies in the buffer. Any other lasts while it is
  // held.
  std::string_view text(uint32_t number, TextBuffer& buffer) const {
    return texts_.text(number, buffer.data());
  }
  // The same for many, with their cache misses overlapped.
  template <typename Visit>
  void for_each_text(std::span<const uint64_t> numbers, Visit&& visit) const {
    // Unpacking all before any is read also lets the stores land: a load that spans two must wait.
    std::array<std::string_view, kTextsInABatch> texts;
    std::array<char, kTextsInABatch * sizeof(TextBuffer)> buffers;
    while (!numbers.empty()) {
      const size_t count = std::min(numbers.size(), kTextsInABatch);
      texts_.unpack(numbers.first(count), texts.data(), buffers.data());
      for (const std::string_view each : std::span(texts).first(count)) visit(each);
      numbers = numbers.subspan(count);
    }
  }

  // Frees some strings that nothing holds, or some of the room that they leave. False if there was
  // nothing to do.
  bool sweep_some();
  // Whether more is waiting than a few such steps will do.
  bool is_sweep_behind() const {
    return references_.suspects() + index_.shrinkable() > kPagesInASweep;
  }
  // For whoever is about to intern: sweeps in step with the strings that were added, so that
  // writers which leave the server no idle time still reuse what they drop.
  void keep_pace() {
    if (added_since_sweep_ >= kStringsInASweep) [[unlikely]]
      catch_up();
  }

 private:
  static constexpr size_t kPagesInASweep = 64;
  static constexpr size_t kStringsInASweep = 128;
  static constexpr size_t kTextsInABatch = 64;

  static uint32_t short_hash(uint64_t hash) { return static_cast<uint32_t>(hash >> 32); }

  size_t overhead() const {
    return index_.memory_usage() + references_.memory_usage() + texts_.overhead();
  }

  uint32_t add(const Hashed& string);
  size_t sweep_batch();
  void catch_up();

  const Hasher& hasher_;
  size_t most_pages_;
  HashIndex index_;
  TextStore texts_;
  RefCounts references_;
  size_t added_since_sweep_ = 0;
};

}  // namespace venn
