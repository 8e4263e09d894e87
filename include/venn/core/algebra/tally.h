#pragma once

#include <optional>
#include <vector>

#include "venn/core/algebra/id_tally.h"
#include "venn/core/algebra/interim_sets.h"
#include "venn/core/algebra/route.h"

namespace venn {

// Counts how many of some sets hold each member, in time that follows their total. The counts come
// in batches, of integers and then of strings, and take no more memory than a batch.
class Tally {
 public:
  // Where only the members of a scope matter: whether to intersect a set with it before counting.
  static bool is_worth_narrowing(size_t size, size_t scope_size) { return size / 16 > scope_size; }

  // Only the route's half matters.
  Tally(std::vector<SetView> sets, const Route& route, Dictionary& dictionary)
      : sets_(std::move(sets)), route_(route), dictionary_(dictionary) {}

  // Moves to the next batch, if one is ready. False at the end.
  bool step();
  // Once nothing points into its batches. False when all is freed.
  bool free_some() { return tables_.free_some(); }

  // Null if none is ready.
  IdTally* batch() { return batch_ ? &*batch_ : nullptr; }
  IdKind kind() const { return kind_; }
  // While there is a batch, none of these is a listpack.
  std::span<const SetView> sets() const { return sets_; }

 private:
  void open_some();
  void begin(IdKind kind);

  std::vector<SetView> sets_;
  Route route_;
  Dictionary& dictionary_;
  IdKind kind_ = IdKind::kInteger;
  size_t opened_ = 0;
  InterimSets tables_;  // in place of listpacks, which are in no order
  std::vector<SetView> with_integers_;
  std::vector<SetView> with_strings_;
  std::optional<IdTally> batch_;
};

}  // namespace venn
