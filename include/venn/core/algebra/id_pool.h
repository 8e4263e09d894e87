#pragma once

#include <optional>
#include <span>
#include <vector>

#include "venn/core/algebra/chunk_bitmaps.h"
#include "venn/core/algebra/id_sweep.h"
#include "venn/core/algebra/listpack_union.h"
#include "venn/core/algebra/repeat_filter.h"

namespace venn {

// Unites one kind of id from any number of sets in an empty table, in time that follows their
// total. Scattered ids are sorted. A crowded chunk is ORed into one bitmap and counted once.
class IdPool {
 public:
  struct Options {
    IdKind kind;
    // False if it will only be asked about strings that already have numbers.
    bool interns;
    // It may stop once it has so many, whichever they are, or so many of the lowest.
    size_t enough;
    size_t enough_of_lowest;
  };

  IdPool(std::span<const SetView> sets, const Options& options, Dictionary& dictionary,
         IdTable& result)
      : unopened_(sets),
        bundles_tiny_sets_(sets.size() >= kFewestBundled),
        options_(options),
        listpacks_(options.kind, options.interns, dictionary),
        result_(result) {
    readers_.reserve(std::min(sets.size(), kFewestBundled) + 1);
  }

  // False once the result is complete.
  bool step();

 private:
  static constexpr size_t kFewestBundled = 512;

  bool open_some();
  size_t open(SetView set);
  void add_reader(const IdReader& reader, size_t size, uint64_t last);
  void close_bundle();
  void spill(IdSweep& sweep);
  void store_bitmap(IdSweep& sweep);
  void store_window(IdSweep& sweep);
  Container unite(Containers of_one_chunk);

  std::span<const SetView> unopened_;
  bool bundles_tiny_sets_;
  Options options_;
  ListpackUnion listpacks_;
  // Among very many sets, the tiny ones are sorted together into bundles, each read as one set.
  std::vector<uint64_t> loose_;
  std::vector<std::vector<int64_t>> bundles_;
  std::vector<IdReader> readers_;
  size_t total_ = 0;
  Window extent_{UINT64_MAX, 0};

  // One of these two takes the readers.
  std::optional<ChunkBitmaps> bitmaps_;
  std::optional<IdSweep> sweep_;
  RepeatFilter repeats_;
  IdTable& result_;
  uint64_t* bitmap_ = nullptr;  // of a crowded chunk

  WorkingMemory memory_;
  Arena scratch_ = memory_.arena();
};

}  // namespace venn
