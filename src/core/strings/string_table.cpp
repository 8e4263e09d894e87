#include "venn/core/strings/string_table.h"

#include <vector>

namespace venn {

size_t StringTable::memory_usage() const {
  constexpr size_t kSample = 128;
  double share = 0;
  const auto add = [&](uint64_t number) {
    share += dictionary_->share_of(static_cast<uint32_t>(number));
    return true;
  };
  if (size() <= 2 * kSample) {
    numbers_.visit_from(0, add);
  } else {
    Random random(size());  // so that asking twice gives one answer
    for (size_t i = 0; i < kSample; ++i) add(numbers_.pick(random));
    share *= static_cast<double>(size()) / kSample;
  }
  return numbers_.memory_usage() + static_cast<size_t>(share);
}

void StringTable::insert_all(Texts members) {
  // No number may be left with nothing to hold it, so this must not fail halfway.
  dictionary_->require_room(members.size());
  dictionary_->keep_pace();
  insert_numbered(members, [&](const Hashed& member, std::vector<uint64_t>& numbers) {
    numbers.push_back(dictionary_->intern(member));
  });
}

void StringTable::insert_known(Texts members) {
  insert_numbered(members, [&](const Hashed& member, std::vector<uint64_t>& numbers) {
    if (const auto number = dictionary_->find(member)) numbers.push_back(*number);
  });
}

// Each of the three cache misses is requested for a group of members at a time, in a loop so short
// that the processor has many of them under way.
template <typename AddNumber>
void StringTable::insert_numbered(Texts members, AddNumber add_number) {
  constexpr size_t kGroup = 128;
  std::vector<uint64_t> numbers;
  numbers.reserve(members.size());
  std::array<uint64_t, kGroup> hashes;
  std::array<std::optional<uint32_t>, kGroup> likely;
  while (!members.empty()) {
    const size_t count = std::min(members.size(), kGroup);
    for (size_t i = 0; i < count; ++i) hashes[i] = dictionary_->hashed(members[i]).hash;
    for (size_t i = 0; i < count; ++i) dictionary_->prefetch_index(hashes[i]);
    for (size_t i = 0; i < count; ++i) likely[i] = dictionary_->prefetch_page(hashes[i]);
    for (const std::optional<uint32_t>& number : std::span(likely).first(count)) {
      if (number) dictionary_->prefetch_record(*number);
    }
    for (size_t i = 0; i < count; ++i) {
      const std::optional<uint32_t>& guess = likely[i];
      if (guess && dictionary_->spells(*guess, members[i])) {
        numbers.push_back(*guess);
      } else {
        add_number(Hashed{hashes[i], members[i]}, numbers);
      }
    }
    members = members.subspan(count);
  }
  numbers_.insert_all(numbers);
}

}  // namespace venn
