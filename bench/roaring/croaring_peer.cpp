// CRoaring's side of bench/compare-roaring. Each line of the input is a set, as numbers with spaces
// between them. Prints the sets' portable bytes, then the processor seconds and the answer of each
// kind of work.

#include <algorithm>
#include <array>
#include <ctime>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include <roaring/roaring.h>

namespace {

using Bitmaps = std::vector<const roaring_bitmap_t*>;

Bitmaps read_sets() {
  Bitmaps sets;
  for (std::string line; std::getline(std::cin, line);) {
    roaring_bitmap_t* const set = roaring_bitmap_create();
    std::istringstream numbers(line);
    for (uint32_t number = 0; numbers >> number;) roaring_bitmap_add(set, number);
    roaring_bitmap_run_optimize(set);
    roaring_bitmap_shrink_to_fit(set);
    sets.push_back(set);
  }
  return sets;
}

uint64_t count_and_free(const roaring_bitmap_t* result) {
  const uint64_t count = roaring_bitmap_get_cardinality(result);
  roaring_bitmap_free(result);
  return count;
}

template <typename Work>
uint64_t sum_over_pairs(const Bitmaps& sets, Work work) {
  uint64_t sum = 0;
  for (size_t i = 0; i + 1 < sets.size(); ++i) sum += work(sets[i], sets[i + 1]);
  return sum;
}

// The median of several windows, each long enough for the clock.
template <typename Work>
void report(Work work) {
  constexpr std::clock_t kWindow = CLOCKS_PER_SEC / 50;
  std::array<double, 5> samples{};
  uint64_t answer = 0;
  for (double& seconds : samples) {
    const std::clock_t began = std::clock();
    int calls = 0;
    for (; std::clock() - began < kWindow; ++calls) answer = work();
    seconds = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC / calls;
  }
  std::ranges::sort(samples);
  std::cout << samples[samples.size() / 2] << ' ' << answer << '\n';
}

}  // namespace

int main() {
  Bitmaps sets = read_sets();
  size_t bytes = 0;
  for (const roaring_bitmap_t* set : sets) bytes += roaring_bitmap_portable_size_in_bytes(set);
  std::cout << bytes << '\n';
  const auto unite = [](auto* left, auto* right) {
    return count_and_free(roaring_bitmap_or(left, right));
  };
  report([&] { return sum_over_pairs(sets, roaring_bitmap_and_cardinality); });
  report([&] { return sum_over_pairs(sets, unite); });
  report([&] { return count_and_free(roaring_bitmap_or_many(sets.size(), sets.data())); });
  std::ranges::for_each(sets, roaring_bitmap_free);
}
