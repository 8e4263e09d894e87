#pragma once

#include <cstdint>
#include <vector>

#include "venn/core/steps.h"
#include "venn/core/strings/dictionary.h"
#include "venn/storage/rdb/decoder.h"
#include "venn/storage/rdb/encoder.h"

// The dictionary as it is stored: pages of packed records, under the writer's numbers.
namespace venn::native {

// The dictionary may hold others too, such as removed members, which must not be stored.
Steps write_strings(rdb::Encoder& out, const Dictionary& dictionary, const IdTable& numbers);

// Brings stored strings into a dictionary, and holds them for as long as it lasts.
class StoredStrings {
 public:
  // Only a server's own files should choose numbers: scattered ones are costly.
  StoredStrings(Dictionary& dictionary, bool keeps_numbers)
      : dictionary_(dictionary), keeps_numbers_(keeps_numbers), held_(dictionary.references()) {}
  StoredStrings(const StoredStrings&) = delete;
  StoredStrings& operator=(const StoredStrings&) = delete;
  ~StoredStrings() { hold_arrivals(); }

  Steps read(rdb::Decoder& in);

  // Whether some string has another number here than it had there.
  bool is_renumbered() const { return !renumbered_.empty(); }
  // Whether a stored number has a string, and whether all of these have.
  bool has(uint64_t stored) const {
    return has_all(stored, uint64_t{1} << (stored % TextPage::kSlots));
  }
  bool covers(const IdLeaf& leaf) const;
  // For one that has.
  uint32_t number_for(uint64_t stored) const;

 private:
  static constexpr uint32_t kSameNumbers = UINT32_MAX;

  struct Page {
    uint64_t slots;
    uint32_t index;
    uint32_t renumbered_at;
  };

  void read_page(rdb::Decoder& in, uint32_t index);
  const TextShape* read_shape(rdb::Decoder& in);
  void read_records(ByteReader& bytes, const TextShape& shape, Ids stored);
  void intern(ByteReader& bytes, const Hashed& text, const StoredString& stored);
  void hold_arrivals();
  bool has_all(uint64_t in_page, uint64_t slots) const;
  // The nearest, if there is no such page. There must be some.
  const Page& page_near(uint64_t index) const;

  Dictionary& dictionary_;
  bool keeps_numbers_;
  std::vector<TextShape> shapes_;
  std::vector<Page> pages_;
  std::vector<uint32_t> renumbered_;
  std::vector<uint64_t> arrivals_;  // each with a reference of its own, until `held_` has it
  IdTable held_;
};

}  // namespace venn::native
