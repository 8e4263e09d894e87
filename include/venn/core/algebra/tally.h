#pragma once

#include <optional>
#include <vector>

#include "venn/core/algebra/id_tally.h"
#include "venn/core/algebra/interim_sets.h"
#include "venn/core/algebra/route.h"
#include "venn/core/algebra/string_tally.h"

namespace venn {

// Counts how many of some sets hold each member, in time that follows their total. The counts come
// in batches, of ids and then of strings, and take no more memory than a batch.
class Tally {
 public:
  // Where only the members of a scope matter: whether to intersect a set with it before counting.
  static bool is_worth_narrowing(size_t size, size_t scope_size) { return size / 16 > scope_size; }

  // Only the route's half matters.
  Tally(std::vector<SetView> sets, const Route& route, const Hasher& hasher)
      : sets_(std::move(sets)), route_(route), hasher_(hasher) {}

  // Moves to the next batch, if one is ready. False at the end.
  bool step();
  // Once nothing points into its batches. False when all is freed.
  bool free_some() { return tables_.free_some(); }

  // One of these has the batch, or neither.
  IdTally* ids() { return ids_ ? &*ids_ : nullptr; }
  StringTally* strings() { return strings_ ? &*strings_ : nullptr; }
  // While there is a batch, none of these is a listpack.
  std::span<const SetView> sets() const { return sets_; }

 private:
  enum class Stage : uint8_t { kOpening, kIds, kStrings };

  void open_some();

  std::vector<SetView> sets_;
  Route route_;
  const Hasher& hasher_;
  Stage stage_ = Stage::kOpening;
  size_t opened_ = 0;
  InterimSets tables_;  // in place of listpacks, which are in no order
  std::vector<SetView> with_ids_;
  std::vector<const StringTable*> with_strings_;
  std::optional<IdTally> ids_;
  std::optional<StringTally> strings_;
};

}  // namespace venn
