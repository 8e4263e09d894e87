// The input is a first line, which is a pattern for strings, and then steps of four bytes each.
// A step adds or removes a run of the pattern's strings, copies a table, drops one, or sweeps.

#include "core/strings/dictionary_model.h"
#include "fuzz/property.h"

using namespace venn;
using namespace venn::test;

namespace {

// '#' stands for a small hexadecimal digit, '^' for a capital one, and '?' for any byte.
std::string fill_in(std::string_view pattern, size_t index) {
  std::string text(pattern);
  Random random(index);
  for (char& each : text) {
    if (each == '#') {
      each = "0123456789abcdef"[random.below(16)];
    } else if (each == '^') {
      each = "0123456789ABCDEF"[random.below(16)];
    } else if (each == '?') {
      each = static_cast<char>(random());
    }
  }
  return text;
}

// The third byte may cut the pattern short or put the fourth into it, which makes a near miss.
Names run_of(std::string pattern, const uint8_t* step) {
  if (step[2] < pattern.size())
    step[3] == 0 ? pattern.resize(step[2]) : void(pattern[step[2]] = static_cast<char>(step[3]));
  Names members;
  for (size_t i = 0; i < size_t{1} << (step[1] % 8); ++i)
    members.push_back(fill_in(pattern, (step[1] & 0xf8U) + i));
  return members;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr size_t kLongestPattern = 200;
  const std::string_view input = as_text(data, size);
  const std::string pattern(input.substr(0, std::min(input.find('\n'), kLongestPattern)));
  MirroredTables tables;
  const auto check = [](std::string_view broken) { require(broken.empty(), broken); };
  for (size_t at = pattern.size() + 1; at + 4 <= std::min<size_t>(size, 600); at += 4) {
    const size_t index = data[at] % MirroredTables::kTables;
    const size_t action = data[at] / MirroredTables::kTables % 8;
    if (action < 3) check(tables.add(index, run_of(pattern, data + at)));
    if (action == 3 || action == 4) check(tables.remove(index, run_of(pattern, data + at)));
    if (action == 5) tables.copy(data[at + 1] % MirroredTables::kTables, index);
    if (action == 6) tables.clear(index);
    if (action == 7) tables.dictionary.sweep_some();
  }
  for (size_t index = 0; index < MirroredTables::kTables; ++index) {
    check(tables.sweep_and_check());
    tables.clear(index);
  }
  check(tables.sweep_and_check());
  return 0;
}
