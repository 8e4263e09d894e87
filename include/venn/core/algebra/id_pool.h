#pragma once

#include <optional>
#include <span>
#include <vector>

#include "venn/core/algebra/id_sweep.h"
#include "venn/core/algebra/listpack_union.h"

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
        options_(options),
        listpacks_(options.kind, options.interns, dictionary),
        result_(result) {}

  // False once the result is complete.
  bool step();

 private:
  bool open_some();
  void spill(IdSweep& sweep);
  void store_bitmap(IdSweep& sweep);
  void store_window(IdSweep& sweep);
  Container unite(Containers of_one_chunk);

  std::span<const SetView> unopened_;
  Options options_;
  ListpackUnion listpacks_;
  std::vector<SetView> others_;
  std::optional<IdSweep> sweep_;
  IdTable& result_;
  uint64_t* bitmap_ = nullptr;  // of a crowded chunk

  WorkingMemory memory_;
  Arena scratch_ = memory_.arena();
};

}  // namespace venn
