// Two ways to learn which strings a deleted set was the last to hold. The dictionary counts
// references. The other way is to mark: to unite every set that is left, and see what is missing.

#include "sample_sets.h"

namespace venn::bench {
namespace {

// Sets of numbers, each drawn from one range. Its arguments are their number, size and range.
class Tables {
 public:
  explicit Tables(const benchmark::State& state) : range_(static_cast<size_t>(state.range(2))) {
    Random random(1);
    for (int64_t i = 0; i <= state.range(0); ++i) {
      std::vector<uint64_t> numbers(static_cast<size_t>(state.range(1)));
      for (uint64_t& number : numbers) number = random.below(range_);
      tables_.emplace_back(counts_).insert_all(numbers);
    }
  }

  // What a set costs to come and go.
  void count_one() {
    for_each_leaf(tables_.front(), [](const IdLeaf& leaf) {
      IdLeaf counted(leaf);
      benchmark::DoNotOptimize(counted);
    });
  }

  void mark_all() const {
    std::vector<uint64_t> marks((chunk_last(range_) / 64) + 1);
    for (const IdTable& table : std::span(tables_).subspan(1)) {
      for_each_leaf(table, [&](const IdLeaf& leaf) {
        for (const uint64_t id : leaf.is_list() ? leaf.ids() : Ids())
          marks[id / 64] |= uint64_t{1} << (id % 64);
        for (size_t chunk = 0; chunk < leaf.chunk_count(); ++chunk)
          leaf.container(chunk).add_to(&marks[leaf.start_of(chunk) / 64]);
      });
    }
    benchmark::DoNotOptimize(marks);
  }

 private:
  template <typename Visit>
  static void for_each_leaf(const IdTable& table, Visit visit) {
    uint64_t position = 0;
    do {
      const IdDirectory::Place place = table.directory().find(position);
      visit(**place.leaf);
      position = place.last + 1;
    } while (position != 0);
  }

  size_t range_;
  RefCounts counts_;
  std::vector<IdTable> tables_;
};

void each_layout(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"sets", "size", "range"})
      ->Args({2, 1'650'000, 1'500'000})
      ->Args({60, 112'000, 500'000})
      ->Args({10'000, 1000, 10'000'000});
}

void free_by_counting(benchmark::State& state) {
  Tables tables(state);
  while (state.KeepRunning()) tables.count_one();
}
BENCHMARK(free_by_counting)->Apply(each_layout);

void free_by_marking(benchmark::State& state) {
  const Tables tables(state);
  while (state.KeepRunning()) tables.mark_all();
}
BENCHMARK(free_by_marking)->Apply(each_layout);

}  // namespace
}  // namespace venn::bench
